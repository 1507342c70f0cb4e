#include "analysis/pairs/fork_ratios.h"

#include "model/summary.h"
#include "stats/ratio.h"

/* Whether every sample has a partner in the same fork, and a value to divide by. */
static bool samples_pair_up(struct bench_case *const sides[SIDES], const struct metric *metric)
{
    const struct samples *base = &sides[SIDE_BASE]->samples, *changed = &sides[SIDE_NEW]->samples;
    if (base->count != changed->count)
        return false;
    for (size_t i = 0; i < base->count; i++) {
        const struct sample *before = &base->items[i], *after = &changed->items[i];
        if (before->fork != after->fork ||
            !(sample_value(before, metric) > 0 && sample_value(after, metric) > 0))
            return false;
    }
    return true;
}

static struct numbers ratios_by_sample(struct bench_case *const sides[SIDES],
                                       const struct metric *metric)
{
    const struct samples *base = &sides[SIDE_BASE]->samples, *changed = &sides[SIDE_NEW]->samples;
    struct numbers ratios = {0};
    AUTO_FREE struct numbers in_fork = {0};
    for (size_t i = 0; i < base->count; i++) {
        const struct sample *before = &base->items[i], *after = &changed->items[i];
        APPEND(in_fork, sample_value(after, metric) / sample_value(before, metric));
        if (i + 1 == base->count || before[1].fork != before->fork) {
            APPEND(ratios, trimmed_geometric_mean(&in_fork));
            in_fork.count = 0;
        }
    }
    return ratios;
}

struct numbers fork_ratios(struct bench_case *const sides[SIDES], const struct metric *metric,
                           enum pairing pairing)
{
    if (pairing == PAIRED_SAMPLES && samples_pair_up(sides, metric))
        return ratios_by_sample(sides, metric);
    AUTO_FREE struct numbers before = fork_medians(sides[SIDE_BASE], metric);
    AUTO_FREE struct numbers after = fork_medians(sides[SIDE_NEW], metric);
    struct numbers ratios = {0};
    for (size_t i = 0; before.count == after.count && i < before.count; i++)
        APPEND(ratios,
               fmax(after.items[i], NEXT_TO_NOTHING) / fmax(before.items[i], NEXT_TO_NOTHING));
    return ratios;
}

#include "analysis/causes/evidence.h"

#include "model/summary.h"
#include "stats/ratio.h"

void evidence_release(struct evidence *evidence)
{
    free(evidence->pairs.items);
}

void pooled_release(struct pooled *pooled)
{
    for (enum side side = 0; side < SIDES; side++)
        free(pooled->forks[side].items);
}

/* It has as many forks as the case with the fewest. */
static struct numbers pool_side(const struct evidence *evidence, enum side side, fork_reader *read,
                                const void *quantity, enum pooling pooling)
{
    struct numbers means = {0};
    double weights = 0;
    FOR_EACH (pair, evidence->pairs) {
        AUTO_FREE struct numbers values = read(pair->sides[side], quantity);
        while (pair == evidence->pairs.items && means.count < values.count)
            APPEND(means, 0);
        means.count = min_size(means.count, values.count);
        double weight = pooling == BY_WEIGHT ? pair->weight : 1;
        weights += weight;
        for (size_t fork = 0; fork < means.count; fork++)
            means.items[fork] += (values.items[fork] - means.items[fork]) * (weight / weights);
    }
    return means;
}

struct pooled pool_forks(const struct evidence *evidence, fork_reader *read, const void *quantity,
                         enum pooling pooling)
{
    struct numbers base = pool_side(evidence, SIDE_BASE, read, quantity, pooling);
    struct numbers changed = pool_side(evidence, SIDE_NEW, read, quantity, pooling);
    if (base.count == 0 || changed.count == 0)
        base.count = changed.count = 0;
    return (struct pooled){{base, changed},
                           evidence->pairing != SEPARATE_RUNS && base.count == changed.count};
}

static struct numbers read_metric(const struct bench_case *one_case, const void *metric)
{
    return fork_medians(one_case, metric);
}

struct pooled pool_metric(const struct evidence *evidence, const struct metric *metric,
                          enum pooling pooling)
{
    return pool_forks(evidence, read_metric, metric, pooling);
}

double pooled_median(const struct pooled *pooled, enum side side)
{
    /* Sorting in place would undo the pairing. */
    AUTO_FREE struct numbers copy = {0};
    FOR_EACH_VALUE (value, pooled->forks[side])
        APPEND(copy, value);
    return quantile(&copy, 0.5);
}

struct estimate pooled_ratio(const struct pooled *pooled, double level)
{
    const struct numbers *base = &pooled->forks[SIDE_BASE], *changed = &pooled->forks[SIDE_NEW];
    if (base->count == 0)
        return NO_ESTIMATE;
    return (pooled->is_paired ? ratio_of_pairs : ratio_of_groups)(changed, base, level);
}

struct estimate pooled_difference(const struct pooled *pooled, double level)
{
    const struct numbers *base = &pooled->forks[SIDE_BASE], *changed = &pooled->forks[SIDE_NEW];
    if (base->count == 0)
        return NO_ESTIMATE;
    return (pooled->is_paired ? difference_of_pairs : difference_of_groups)(changed, base, level);
}

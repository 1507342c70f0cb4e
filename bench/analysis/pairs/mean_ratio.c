#include "analysis/pairs/mean_ratio.h"

#include "analysis/verdict.h"
#include "model/summary.h"
#include "stats/ratio.h"

struct numbers round_means(const struct cases *cases, const struct metric *metric)
{
    struct numbers means = {0};
    for (size_t c = 0; c < cases->count; c++) {
        AUTO_FREE struct numbers forks = fork_medians(cases->items[c], metric);
        while (c == 0 && means.count < forks.count)
            APPEND(means, 0);
        means.count = min_size(means.count, forks.count);
        for (size_t i = 0; i < means.count; i++)
            means.items[i] += log(fmax(forks.items[i], NEXT_TO_NOTHING));
    }
    FOR_EACH (mean, means)
        *mean = exp(*mean / (double)cases->count);
    return means;
}

static struct numbers round_means_of_side(const struct judgement *pairs, size_t count,
                                          enum side side)
{
    AUTO_FREE struct cases cases = {0};
    for (const struct judgement *pair = pairs; pair < pairs + count; pair++)
        if (!isnan(pair->ratio.value))
            APPEND(cases, pair->cases[side]);
    return round_means(&cases, pairs->metric);
}

struct estimate mean_ratio(const struct judgement *pairs, size_t count, double level)
{
    double ratios = 0, drifts = 0, used = 0;
    for (const struct judgement *pair = pairs; pair < pairs + count; pair++) {
        if (!isnan(pair->ratio.value)) {
            ratios += log(pair->ratio.value);
            drifts += log(pair->drift);
            used++;
        }
    }
    if (used == 0)
        return NO_ESTIMATE;
    double mean = exp(ratios / used);
    AUTO_FREE struct numbers base = round_means_of_side(pairs, count, SIDE_BASE);
    AUTO_FREE struct numbers changed = round_means_of_side(pairs, count, SIDE_NEW);
    struct estimate rounds = pairs->pairing == PAIRED_FORKS
                                 ? ratio_of_pairs(&changed, &base, level)
                                 : ratio_of_groups(&changed, &base, level);
    if (isnan(rounds.low))
        return without_interval(mean);

    /* Between runs, the interval holds whether none or all of the drift reached the cases. */
    double least = mean, most = mean;
    if (pairs->pairing == SEPARATE_RUNS) {
        double steady = rounds.value / exp((is_rate(pairs->metric) ? -drifts : drifts) / used);
        least = fmin(mean, fmin(rounds.value, steady));
        most = fmax(mean, fmax(rounds.value, steady));
    }
    double margin = rounds.high / rounds.value;
    return (struct estimate){mean, least / margin, most * margin, rounds.coverage};
}

struct estimate mean_size(const struct judgement *pairs, size_t count, enum side side)
{
    if (count == 1)
        return case_estimate(pairs->cases[side], pairs->metric);
    double logs = 0;
    for (size_t i = 0; i < count; i++)
        logs += log(pairs[i].medians[side]);
    double mean = exp(logs / (double)count);
    AUTO_FREE struct numbers rounds = round_means_of_side(pairs, count, side);
    struct numbers exactly_one = {(double[]){1, 1}, 2, 2};
    struct estimate spread = ratio_of_groups(&rounds, &exactly_one, DESCRIPTIVE_LEVEL);
    double margin = spread.high / spread.value;
    return (struct estimate){mean, mean / margin, mean * margin, spread.coverage};
}

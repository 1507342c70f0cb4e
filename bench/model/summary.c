#include "model/summary.h"

#include "stats/ratio.h"

struct numbers fork_medians(const struct bench_case *one_case, const struct metric *metric)
{
    struct numbers medians = {0};
    AUTO_FREE struct numbers in_fork = {0};
    for (size_t i = 0; one_case && i < one_case->samples.count; i++) {
        const struct sample *sample = &one_case->samples.items[i];
        double value = sample_value(sample, metric);
        if (!isnan(value))
            APPEND(in_fork, value);
        bool ends_fork = i + 1 == one_case->samples.count || sample[1].fork != sample->fork;
        if (ends_fork && in_fork.count > 0) {
            APPEND(medians, quantile(&in_fork, 0.5));
            in_fork.count = 0;
        }
    }
    return medians;
}

static struct summary_entry *find_entry(const struct bench_case *one_case,
                                        const struct metric *metric)
{
    FOR_EACH (entry, one_case->summary)
        if (entry->metric == metric)
            return entry;
    return NULL;
}

struct estimate case_estimate(const struct bench_case *one_case, const struct metric *metric)
{
    AUTO_FREE struct numbers medians = fork_medians(one_case, metric);
    const struct summary_entry *entry = one_case ? find_entry(one_case, metric) : NULL;
    return medians.count == 0 && entry ? entry->estimate : estimate_median(&medians);
}

struct estimate paired_ratio(const struct bench_case *over, const struct bench_case *under,
                             const struct metric *metric)
{
    AUTO_FREE struct numbers overs = fork_medians(over, metric);
    AUTO_FREE struct numbers unders = fork_medians(under, metric);
    return ratio_of_pairs(&overs, &unders, DESCRIPTIVE_LEVEL);
}

void set_summary(struct bench_case *one_case, const struct metric *metric, struct estimate estimate)
{
    struct summary_entry *entry = find_entry(one_case, metric);
    if (entry)
        entry->estimate = estimate;
    else
        APPEND(one_case->summary, {metric, estimate});
}

void summarise_cases(const struct cases *cases)
{
    const struct benchmark *benchmark;
    for (size_t i = 0; (benchmark = benchmark_at(i)); i++) {
        AUTO_FREE struct cases own = cases_of(cases, benchmark);
        FOR_EACH_VALUE (one_case, own) {
            one_case->summary.count = 0;
            for (const struct column *column = case_columns(one_case); column->metric; column++)
                set_summary(one_case, column->metric, case_estimate(one_case, column->metric));
        }
        AUTO_FREE struct cases timed = timed_cases(&own);
        for (size_t s = 0; speed_up_at(benchmark, s); s++)
            summarise_speed_up(&timed, speed_up_at(benchmark, s));
        if (benchmark->conclude)
            benchmark->conclude(&timed);
    }
}

struct case_index index_baselines(const struct cases *cases, const struct speed_up *speed_up)
{
    AUTO_FREE struct cases baselines = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (same_value(param_value(&one_case->params, speed_up->varied[0]), speed_up->baseline))
            APPEND(baselines, one_case);
    return index_cases(&baselines, speed_up->varied);
}

bool has_speed_up(const struct bench_case *one_case, const struct speed_up *speed_up)
{
    return !is_auto(param_value(&one_case->params, speed_up->varied[0])) &&
           (!speed_up->is_comparable || speed_up->is_comparable(&one_case->params));
}

void summarise_speed_up(const struct cases *cases, const struct speed_up *speed_up)
{
    if (speed_up->needs_sweep && !varies(cases, speed_up->varied[0]))
        return;
    AUTO_INDEX struct case_index baselines = index_baselines(cases, speed_up);
    FOR_EACH_VALUE (one_case, *cases) {
        const struct bench_case *base = find_case(&baselines, one_case);
        if (base && !is_auto(param_value(&one_case->params, speed_up->varied[0])))
            set_summary(one_case, speed_up->metric,
                        paired_ratio(base, one_case, headline_metric(one_case->benchmark)));
    }
}

void withdraw_unlike_speed_ups(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases) {
        const struct speed_up *speed_up;
        for (size_t i = 0; (speed_up = speed_up_at(one_case->benchmark, i)); i++)
            if (!has_speed_up(one_case, speed_up))
                set_summary(one_case, speed_up->metric, NO_ESTIMATE);
    }
}

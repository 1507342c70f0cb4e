/*
 * From samples to estimates. The samples of one process are correlated: they have the same pages
 * and the same host load. So the fork is the unit of evidence, and each contributes its median.
 */
#pragma once

#include "model/case.h"

/* One value for each fork that measured the metric, in order. A NULL case has none. */
struct numbers fork_medians(const struct bench_case *one_case, const struct metric *metric);

/* The median of those or, for a metric that no sample has, the entry of the case's summary. */
struct estimate case_estimate(const struct bench_case *one_case, const struct metric *metric);

static inline double case_median(const struct bench_case *one_case, const struct metric *metric)
{
    return case_estimate(one_case, metric).value;
}

/* One case's metric over another's. Forks are paired, as they ran in the same round. */
struct estimate paired_ratio(const struct bench_case *over, const struct bench_case *under,
                             const struct metric *metric);

void set_summary(struct bench_case *one_case, const struct metric *metric,
                 struct estimate estimate);

/* Gives each case of a known benchmark its summary, then lets each benchmark conclude. */
void summarise_cases(const struct cases *cases);

/* The cases that are the speed-up's baselines. find_case() gives a case its own. */
struct case_index index_baselines(const struct cases *cases, const struct speed_up *speed_up);

/* Whether the speed-up means anything for the case. */
bool has_speed_up(const struct bench_case *one_case, const struct speed_up *speed_up);

void summarise_speed_up(const struct cases *cases, const struct speed_up *speed_up);

/* A result file has a speed-up even between cases of unlike work. This hides it from readers. */
void withdraw_unlike_speed_ups(const struct cases *cases);

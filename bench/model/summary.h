/*
 * From samples to estimates. Samples of one process share its luck with pages and neighbours, so
 * the fork is the unit of evidence: each gives its median, and the estimate is the median of those.
 */
#pragma once

#include "model/benchmark.h"
#include "stats/statistics.h"

/* A stored metric, such as `pause_ns` or `g1.array_chunks`, or a derived one; NaN if the sample has
 * neither. */
double sample_value(const struct benchmark *benchmark, const json_t *sample, const char *key);

uint64_t forks_done(const json_t *one_case);

/* One value for each fork that measured the metric, in order. Free it. */
double *fork_medians(const json_t *one_case, const char *key, size_t *count);

json_t *estimate_to_json(struct estimate estimate);
struct estimate estimate_from_json(const json_t *stored);

/* From the samples or, for what they do not hold, from the case's summary. */
struct estimate case_estimate(const json_t *one_case, const char *key);

void set_summary(json_t *one_case, const char *key, struct estimate estimate);

/* Gives each case its `summary`, then lets each benchmark conclude. */
void summarise_cases(json_t *cases);

/* One case's metric over another's. Forks are paired, as they ran in the same round. */
struct estimate paired_ratio(const json_t *above, const json_t *below, const char *key);

/*
 * Summarises as `key` how many times shorter each case's `time` is than that of its twin with
 * `parameter` at `baseline`, or at `auto` if that is NULL. Steals `baseline`.
 */
void summarise_speed_up(json_t *cases, const char *time, const char *key, const char *parameter,
                        json_t *baseline);

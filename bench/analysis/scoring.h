/*
 * Scores the cost models on a case whose samples are consecutive pauses, ours or a JVM's.
 *
 * Each model predicts a pause's copy time from the earlier pauses of that fork and this pause's
 * true work, and only then learns from it. That isolates the cost model from every other forecast.
 */
#pragma once

#include "model/benchmark.h"

enum { TRAINING_PAUSES = 5 };

/* Adds `scores` and verdicts to the case, and predictions to its samples. `only` may be NULL. */
void score_case(json_t *one_case, const char *only);

/* "work", "copied, rate" or "a tie"; NULL if there was no contest. Free it. */
char *describe_leaders(const json_t *one_case);

/* The hooks of a benchmark that is scored. */
void score_cases(json_t *cases);
void add_score_cells(const json_t *one_case, json_t *row);
void add_score_findings(const json_t *cases, json_t *findings);
extern const struct bench_metric series_metrics[];

/* For a case from a G1 log. The same change made G1 log its Copied Bytes. */
bool jvm_has_8228609_fix(const json_t *one_case);

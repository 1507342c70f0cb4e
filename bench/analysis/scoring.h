/*
 * Scores the cost models on a case whose samples are consecutive pauses, ours or a JVM's.
 *
 * Each model predicts a pause's copy time from the earlier pauses of that fork and this pause's
 * true work, and only then learns from it. That isolates the cost model from every other forecast.
 */
#pragma once

#include "model/case.h"

/* What the model predicted for a sample, with its safety margin: "predicted_ns.MODEL". */
const struct metric *prediction_metric(const char *model);

/* (predicted - actual) / actual copy time. NaN unless the sample was scored. */
double prediction_error(const struct sample *sample, const struct metric *prediction);

/* Gives the case its `scores`, and its samples their predictions. `only` is a model, or NULL. */
void score_case(struct bench_case *one_case, const char *only);

/* For a scored case: its median error is well below the rival's, and a sign test agrees at `level`.
 */
bool clearly_beats(const struct bench_case *one_case, const char *model, const char *rival,
                   double level);

/* Whether `copied` clearly beats that model. */
bool fix_predicts_better(const struct bench_case *one_case, const char *model);

/* With the safety margin. NaN if the model has no score. */
double model_median_error(const struct scores *scores, const char *model);

/* "work", "copied, rate" or "a tie"; NULL if no two models could be ranked. */
const char *describe_leaders(const struct bench_case *one_case);

/* For a benchmark that is scored. Its add_cells() is in render/score_cells.h. */
void score_cases(const struct cases *cases);
void add_score_findings(const struct cases *cases, struct texts *findings);
extern const struct column series_columns[];

/* For a case from a G1 log. The same change made G1 log its Copied Bytes. */
bool jvm_has_8228609_fix(const struct bench_case *one_case);

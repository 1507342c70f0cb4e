/*
 * From an experiment's cases to its verdict. A criterion holds if the whole interval of its ratio
 * is on the right side of the threshold, fails if it is on the wrong side, and is otherwise open.
 */
#pragma once

#include "analysis/experiment.h"
#include "model/result.h"

/* An experiment's runs and criteria on such a benchmark are left out unless --java is given. */
bool needs_java(const struct benchmark *benchmark);

/* False unless each criterion finds something to compare among the planned cases. */
bool check_comparable(const struct experiment *experiment, const struct cases *cases,
                      struct evac_error *error);

/* Sets the outcome's `measured`, `verdict` and `reason`, from what the result has so far. */
void judge_experiment(const struct experiment *experiment, const struct result *result,
                      struct experiment_outcome *outcome);

/*
 * From an experiment's cases to its verdict. A criterion holds if the whole interval of its ratio
 * is on the right side of the threshold, fails if it is on the wrong side, and is otherwise open.
 */
#pragma once

#include "benchmarks/experiments/experiment.h"

/* False unless each criterion finds something to compare among the planned cases. */
bool check_comparable(const struct experiment *experiment, const json_t *cases,
                      struct evac_error *error);

/* Fills in `measured` and `verdict` for each of the result's `experiments`, from what it has so
 * far. */
void judge_experiments(json_t *result);

/* The experiments that `reproduce` can run. */
#pragma once

#include "analysis/experiment.h"
#include "model/result.h"

/* Each ends in a NULL name. */
extern const struct experiment g1_experiments[], recent_jep_experiments[], paper_experiments[];

/* NULL past the last one, or for an unknown name. */
const struct experiment *experiment_at(size_t index);
const struct experiment *experiment_named(const char *name);
extern const struct choices experiment_choices;

/* Judges each of the result's `experiments`, from the cases that it has so far. */
void judge_experiments(struct result *result);

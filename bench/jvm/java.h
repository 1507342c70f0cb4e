/* Runs one of this folder's Java programs on a real HotSpot JVM, where the trial's workers are. */
#pragma once

#include "trial/trial.h"

/* Refuses a --java, or a missing default, that cannot be run. */
bool java_check(const json_t *params, struct evac_error *error);

/* Takes both arrays of words, and adds flags for the trial's workers and pages. Returns what the
 * JVM printed, or NULL if it failed. */
FILE *java_run(struct trial *trial, json_t *flags, json_t *program, struct evac_error *error);

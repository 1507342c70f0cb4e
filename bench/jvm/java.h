/* Runs one of this folder's Java programs on a real HotSpot JVM, where the trial's workers are. */
#pragma once

#include "trial/trial.h"

extern const struct parameter java_parameter;

/* Refuses a --java, or a missing default, that cannot be run. */
bool java_check(const struct params *params, struct evac_error *error);

/*
 * `flags`, and `program` with its arguments, end in NULL. Adds flags for the trial's workers and
 * pages, and fills in the case's `jvm`. Returns what the JVM printed, or NULL if it failed.
 */
FILE *java_run(struct trial *trial, const char *const *flags, const char *const *program,
               struct evac_error *error);

/* Runs one of this folder's Java programs on a real HotSpot JVM, where the trial's workers are. */
#pragma once

#include "trial/trial.h"

extern const struct parameter java_parameter, references_parameter;

/* The key of the warning that a case's JVM was not of the release that --jdk names. */
#define OTHER_RELEASE_WARNING "jvm-other-release"

enum references { REFERENCES_WIDE, REFERENCES_COMPRESSED };

/* A JVM's case may name its layout by --references alone. This serves our own cases too. */
enum layout_kind java_layout(const struct params *params);

/* Refuses a --java, or a missing default, that cannot run a heap in the case's layout. */
bool java_check(const struct params *params, uint64_t heap_bytes, struct evac_error *error);

/* Every JVM has wide and compressed. One that cannot be asked does not have compact. */
bool java_has_layout(const struct params *params);

/*
 * `flags`, and `program` with its arguments, end in NULL. Adds flags for the trial's layout,
 * workers and pages, and fills in the case's `jvm`. Returns what the JVM printed, or NULL if it
 * failed.
 */
FILE *java_run(struct trial *trial, const char *const *flags, const char *const *program,
               struct evac_error *error);

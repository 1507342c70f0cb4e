/*
 * --jdk: the defaults of one JDK release. Each thing that changed between releases is a parameter
 * of its own, and a row of the table in release.c.
 *
 * To add one, define it beside its owner, with the old behaviour as its first choice:
 *
 *     DEFINE_PARAMETER(card_tables, "... (auto: one, or as in --jdk)", .choices = ...,
 *                      .has_auto = true, .absent_means = "one", .applies = has_engine,
 *                      .needs_label = true);
 *
 * and add its row. Every benchmark with an engine then takes it, and param_choice() reads it. An
 * engine's own option needs only the row.
 */
#pragma once

#include "model/params.h"

extern const struct parameter jdk_parameter;

/* `jdk`, then the table's parameters that have an `absent_means`. NULL past the last. */
const struct parameter *release_parameter_at(size_t index);

/* The latest of the table's releases that is no later than `jdk`, or else its first. */
unsigned nearest_release(unsigned jdk);

/* What the case's release chose for a parameter. NULL without `jdk`, or if it has no row. */
const char *release_choice(const struct params *params, const struct parameter *parameter);

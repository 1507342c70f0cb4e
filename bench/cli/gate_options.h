/* What `compare` and `ab` read from their options alike. */
#pragma once

#include "analysis/verdict.h"
#include "cli/arguments.h"

#define GATE_OPTIONS "threshold", "min-time", "metric", "strict", "format"

#define GATE_DETAILS                                                                           \
    "A case is slower or faster if it surely changed, by --threshold or more at the best\n"    \
    "estimate; the same if it surely did not; and otherwise inconclusive. Exits 1 if any is\n" \
    "slower, and 2 if none could be compared. --format is text, markdown or json.\n"

bool read_gate(const struct arguments *arguments, struct gate *gate, struct evac_error *error);

/* Leaves `value` as it is if the option was not given. */
bool read_quantity_option(const struct arguments *arguments, const char *name, enum unit unit,
                          double *value, struct evac_error *error);

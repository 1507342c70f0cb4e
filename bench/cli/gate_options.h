/* The options that `compare` and `ab` share. */
#pragma once

#include "analysis/verdict.h"
#include "cli/arguments.h"
#include "render/comparison_output.h"

#define GATE_OPTIONS                                                                          \
    OPTION_THRESHOLD, OPTION_POOLED_THRESHOLD, OPTION_MIN_TIME, OPTION_METRIC, OPTION_STRICT, \
        OPTION_FORMAT

#define GATE_DETAILS                                                                           \
    "A case is slower or faster if it surely changed, by --threshold or more at the best\n"    \
    "estimate; the same if it surely did not; and otherwise inconclusive. Exits 1 if any is\n" \
    "slower, and 2 if none could be compared. --format is text, markdown or json.\n"

/* It also checks --format. */
bool read_gate(const struct arguments *arguments, struct gate *gate, struct evac_error *error);
bool read_threshold(const struct arguments *arguments, struct gate *gate, struct evac_error *error);
enum comparison_format comparison_format_of(const struct arguments *arguments);

/* Leaves `value` as it is if the option was not given. */
bool read_quantity_option(const struct arguments *arguments, enum option_id option, enum unit unit,
                          double *value, struct evac_error *error);

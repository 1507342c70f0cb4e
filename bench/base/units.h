/* Quantities as people type and read them. */
#pragma once

#include "base/text.h"

enum unit {
    UNIT_COUNT,
    UNIT_BYTES,    /* binary: 128m, 128MiB, 1.5G */
    UNIT_NS,       /* 20ms, 0.5s; a bare number is refused */
    UNIT_FRACTION, /* 0.05 or 5% */
    UNIT_RATIO,    /* a plain real number */
};

/* As in a result file. An unknown name is a ratio. */
const char *unit_name(enum unit unit);
enum unit unit_named(const char *name);

/* From the ending of a key in a result file, such as "pause_ns". */
enum unit unit_of_key(const char *key);

/* False unless all of the text is one non-negative quantity. */
bool parse_quantity(const char *text, enum unit unit, double *value);

/* What parse_quantity() accepts, for messages. */
const char *unit_example(enum unit unit);

/* To three digits: "1.25 ms". NaN is "-". */
const char *show_quantity(double value, enum unit unit);

/* Exactly, as it could be typed: "128M", "20ms". */
const char *spell_quantity(double value, enum unit unit);

/*
 * The parameters of benchmarks. Each is an option, `--plab-size`, and a key in a case's `params`,
 * `plab_size`. One that is left at `auto` is absent there, so adding a parameter never changes the
 * identity of an existing case.
 */
#pragma once

#include "base/names.h"
#include "base/units.h"
#include "host/machine.h"

struct parameter {
    const char *key;
    const char *summary;

    /* A choice among names, or else a quantity within bounds. */
    name_table *choices;
    enum unit unit;
    double min;
    double max;

    bool has_auto;
    bool is_effort; /* says how long to measure, not what: one value, and not in `params` */

    /* Reads what the above cannot: appends any values to the array, and is false if there are none.
     * It leaves the message empty to have the text read as usual. */
    bool (*parse_special)(const char *text, const struct machine *machine, json_t *values,
                          struct evac_error *error);
};

const struct parameter *parameter_at(size_t index);
const struct parameter *parameter_named(const char *key);

/* "plab-size" for "plab_size". */
struct short_text option_name(const char *key);

/* Reads a comma list into an array without repeats, where `auto` is null. NULL on error. */
json_t *parse_parameter(const struct parameter *parameter, const char *list,
                        const struct machine *machine, struct evac_error *error);

/* A value as it could be typed. Free it. */
char *spell_parameter(const char *key, const json_t *value);

/* "engine=g1 workers=2". Free it. */
char *spell_parameters(const json_t *params);

struct name serial_or_parallel(size_t index);

enum placement placement_of(const json_t *params);
bool wants_huge_pages(const json_t *params);

/* The N of "bind:N", or NO_NODE. */
int bound_node(const char *policy);

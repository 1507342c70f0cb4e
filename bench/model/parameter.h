/*
 * A parameter is an option, --plab-size, and a key in a case's `params`, plab_size. The file that
 * gives it a meaning defines it. Code names it by that definition, never by its key.
 */
#pragma once

#include "base/names.h"
#include "base/units.h"
#include "host/machine.h"

#include <math.h>

/* A text or a number. With neither it is `auto`. */
struct value {
    const char *text;
    double number;
};

struct values {
    VECTOR_MEMBERS(struct value);
};

#define AUTO_VALUE ((struct value){NULL, NAN})

static inline struct value text_value(const char *text)
{
    return (struct value){text, NAN};
}

static inline struct value number_value(double number)
{
    return (struct value){NULL, number};
}

static inline bool is_auto(struct value value)
{
    return !value.text && isnan(value.number);
}

static inline bool same_value(struct value a, struct value b)
{
    return same_text(a.text, b.text) || a.number == b.number || (is_auto(a) && is_auto(b));
}

struct params;

struct parameter {
    const char *key;
    const char *summary;

    /* A choice among names, a file's path, or else a quantity within limits. */
    struct choices choices;
    bool is_path; /* its values are as escape_path() leaves them */
    enum unit unit;
    double min;
    double max;
    bool has_auto;

    /*
     * The choice that cases made before the parameter existed. It is left out of a case's `params`,
     * so that stored cases still match, and param_value() supplies it wherever `applies` says that
     * the parameter has a meaning. Both are NULL, or neither.
     */
    const char *absent_means;
    bool (*applies)(const struct params *params);

    /* For a parameter that sets others' defaults: what it gives `other` in this case, or NULL. */
    const char *(*implies)(const struct params *params, const struct parameter *other);

    /* Reads any further spellings, such as "grid": appends their values. Appending none leaves the
     * text to be read as usual. False on an error. */
    bool (*parse_special)(const char *text, const struct machine *machine, struct values *values,
                          struct evac_error *error);

    /* The parameters that a benchmark takes along with this one; NULL past the last. */
    const struct parameter *(*companions)(size_t index);

    bool is_effort;        /* says how long to measure, not what: one value, and not in `params` */
    bool is_contested;     /* its values compete, so their cases take turns and share a shard */
    bool is_input;         /* it names what is worked on, so no value is better than another */
    bool needs_label;      /* a value alone would mislead in a legend: "without=fifo" */
    bool needs_whole_path; /* a legend cannot shorten it, as its files all have one name */
};

/* Defines NAME_parameter, whose key is NAME. The arguments are its summary and further members. */
#define DEFINE_PARAMETER(name, ...)                                                   \
    const struct parameter name##_parameter = {.key = #name, .summary = __VA_ARGS__}; \
    static __attribute__((constructor)) void register_##name##_parameter(void)        \
    {                                                                                 \
        register_parameter(&name##_parameter);                                        \
    }                                                                                 \
    _Static_assert(1, "takes the semicolon")

/* Makes it known by its key. No two may share one. */
void register_parameter(const struct parameter *parameter);

/* NULL if there is none. */
const struct parameter *parameter_named(const char *key);

/* For a key in a result file. One that this build lacks gets a stand-in, in `unit`, so that its
 * value is kept. */
const struct parameter *stored_parameter(const char *key, enum unit unit);

/* One of its choices, as a value. */
static inline struct value choice_value(const struct parameter *parameter, size_t index)
{
    return text_value(choice_at(parameter->choices, index).name);
}

/* "plab-size" for plab_size. */
const char *option_name(const struct parameter *parameter);

/* A value as it could be typed. */
const char *spell_value(const struct parameter *parameter, struct value value);

/* Reads a comma list, into `values`, which starts empty, without repeats. */
bool parse_values(const struct parameter *parameter, const char *list,
                  const struct machine *machine, struct values *values, struct evac_error *error);

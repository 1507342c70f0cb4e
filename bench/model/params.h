/*
 * Values of parameters: above all a case's, which with its benchmark are its identity. A parameter
 * that is left at `auto` is absent, so a new parameter never changes the identity of an old case.
 */
#pragma once

#include "model/parameter.h"

enum { MAX_PARAMS = 96 };

struct param {
    const struct parameter *parameter;
    struct value value;
};

/* In the order in which they were set. It owns no memory, so it can be copied by assignment. */
struct params {
    size_t count;
    struct param items[MAX_PARAMS];
};

/*
 * The functions take NULL for a parameter that is absent. An absent one reads as its
 * `absent_means`, or else as `auto`.
 */
bool has_param(const struct params *params, const struct parameter *parameter);
struct value param_value(const struct params *params, const struct parameter *parameter);

/* NULL, NaN, 0 and SIZE_MAX for `auto`. A choice is an index into the parameter's. */
const char *param_text(const struct params *params, const struct parameter *parameter);
double param_number(const struct params *params, const struct parameter *parameter);
uint64_t param_count(const struct params *params, const struct parameter *parameter);
size_t param_choice(const struct params *params, const struct parameter *parameter);

/* For the user's options, where an absent one was just not given: NULL, whatever it would mean. */
const char *given_text(const struct params *given, const struct parameter *parameter);

/* The default that another of the parameters, such as `jdk`, gives this one; or NULL. */
const char *implied_text(const struct params *params, const struct parameter *parameter);

/* Without the parameters that only have the value which another implies. */
struct params without_implied(const struct params *params);

/* Without those whose value is their `absent_means`, unless another implies a value for them. */
struct params without_absent_values(const struct params *params);

/* False if there is no room for one more, which only a damaged file can bring about. */
bool set_param(struct params *params, const struct parameter *parameter, struct value value);

/* A list of parameters, ending in NULL. Where a function takes one, NULL is the empty list. */
typedef const struct parameter *const *parameter_list;
#define PARAMETERS(...) ((const struct parameter *const[]){__VA_ARGS__, NULL})

bool is_listed(parameter_list list, const struct parameter *parameter);
void drop_params(struct params *params, parameter_list dropped);
#define DROP_PARAMS(params, ...) drop_params((params), PARAMETERS(__VA_ARGS__))

/* As options would give them: "engine=g1 workers=2". */
const char *spell_params(const struct params *params);

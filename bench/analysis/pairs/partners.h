/*
 * Finding a case's partner at another value of one parameter. The two agree in every other
 * parameter but its followers: an option that only one engine has, what a release implies, the
 * region size that comes with a snapshot.
 */
#pragma once

#include "model/comparison.h"

struct partners {
    struct bench_case *cases[SIDES];
    const char *options[SIDES]; /* the followers that tell it from others on its side, or NULL */
};

struct partner_list {
    VECTOR_MEMBERS(struct partners);
};

/* Each side is cases of one benchmark, with one value. A new case gets its closest base cases. */
struct partner_list find_partners(const struct parameter *across, const struct cases *base,
                                  const struct cases *changed);

/* The other parameters in which two cases differ, each at `auto`. */
struct params other_differences(const struct parameter *across,
                                struct bench_case *const cases[SIDES]);

/* Whether the user could have got both cases by changing that one option. */
bool differ_only_in(const struct parameter *across, struct bench_case *const cases[SIDES]);

/*
 * One of the two builds in an A/B run. It is driven through its public command line alone, so the
 * two may be of any releases, and it is told every parameter, so their defaults do not matter.
 */
#pragma once

#include "model/benchmark.h"

struct contender {
    char *program;
    json_t *build; /* its own record of itself, once it has run */
};

/* Checks that it is an evacbench that can be run. Release it either way. */
bool contender_open(struct contender *contender, const char *path, struct evac_error *error);
void contender_release(struct contender *contender);

/*
 * Adds one fork to `measured`, which starts as a copy of a planned case, and its warnings to the
 * result. EXIT_USAGE means that this build does not know the case, or resolves it differently.
 */
enum exit_status contender_run_fork(struct contender *contender, json_t *measured,
                                    const json_t *given, json_t *result, struct evac_error *error);

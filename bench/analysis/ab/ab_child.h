/*
 * The two builds of an A/B run, as child processes. Each is driven through its public command line,
 * so it may be of any release, and it is told every parameter, so its defaults do not matter.
 */
#pragma once

#include "base/exit_status.h"
#include "model/result.h"

/* False unless the path names an evacbench that can be run. */
bool check_ab_program(const char *path, struct evac_error *error);

/* One fork of a case from each build. */
struct ab_pair {
    const char *const *programs; /* by side */
    const struct bench_case *planned;
    const struct params *given;
    enum side first;
    bool takes_turns; /* see turns.h; both heaps then exist at once */
};

struct ab_fork {
    /* EXIT_USAGE if the build does not know the case, or resolves it differently. A fork that it
     * did not verify is EXIT_FAILED. */
    enum exit_status status;
    struct evac_error error;
    const struct result *reply;
    struct bench_case *measured; /* in the reply */
};

void run_ab_pair(const struct ab_pair *pair, struct ab_fork forks[SIDES]);

/*
 * One of the two builds of an A/B run, as a child process. It is driven through its public command
 * line alone, so it may be of any release, and it is told every parameter, so its defaults do not
 * matter.
 */
#pragma once

#include "base/exit_status.h"
#include "model/result.h"

/* False unless the path names an evacbench that can be run. */
bool check_ab_program(const char *path, struct evac_error *error);

/* What the child wrote, and in that the case that it was asked for. */
struct ab_fork {
    const struct result *reply;
    struct bench_case *measured;
};

/*
 * Has the program measure one fork of the case. EXIT_USAGE means that it does not know the case, or
 * resolves it differently. A fork that it did not verify is EXIT_FAILED.
 */
enum exit_status run_ab_fork(const char *path, const struct bench_case *planned,
                             const struct params *given, struct ab_fork *fork,
                             struct evac_error *error);

/* Runs the cases of a result, fork by fork. */
#pragma once

#include "base/exit_status.h"
#include "model/result.h"

struct run_options {
    const struct params *given; /* the parameters that the user named */
    const char *log;            /* "phases" or "decisions", to stdout; or NULL */
    const char *profile_folder; /* for perf's data, or NULL */
    /* Gets the unfinished result now and then. May be NULL. */
    void (*checkpoint)(void *context, const struct result *so_far);
    void *context;
};

/* The file with perf's data for one fork. Shards and resumed runs give a case the same name. */
const char *profile_path(const char *folder, const struct bench_case *one_case, uint64_t fork);

/*
 * A benchmark's cases take turns, a fork each, so that drift in the machine hits them all alike.
 * Forks that a case already has are not run again.
 * Whatever the outcome, the result is left with the cases that have a finished fork, summarised.
 */
enum exit_status run_cases(struct result *result, const struct run_options *options,
                           const struct machine *machine, struct evac_error *error);

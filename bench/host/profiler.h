/*
 * A profile of chosen stretches of this process. `perf record` is attached with its events off, and
 * is told over its control descriptor when to sample, so its data holds nothing else.
 */
#pragma once

#include "base/text.h"

#include <sys/types.h>

/* All zeros is one that is not attached, on which the calls below do nothing. */
struct profiler {
    pid_t perf;
    int control;
    FILE *messages; /* perf's standard error */
    bool is_sampling;
    bool has_failed;
};

/* Returns when perf is ready. It knows the names only of the threads that exist by then. */
bool profiler_attach(struct profiler *profiler, const char *data_path, struct evac_error *error);

/* Both wait for perf's answer, so call them outside the timed interval. */
void profiler_resume(struct profiler *profiler);
void profiler_suspend(struct profiler *profiler);

/* Completes the data. False if perf failed at any time. */
bool profiler_detach(struct profiler *profiler, struct evac_error *error);

struct profiled_function {
    const char *name;
    const char *object; /* the program or library, without its folder */
    uint64_t samples;
    double events; /* cycles or nanoseconds: samples differ in weight */
};

struct profile {
    VECTOR_MEMBERS(struct profiled_function); /* the heaviest first */
    uint64_t samples;
    double events;
};

/* Adds a file's samples to the profile. */
bool profile_add_data(struct profile *profile, const char *data_path, struct evac_error *error);

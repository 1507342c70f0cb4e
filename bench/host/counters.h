/*
 * What each thread used while a sample was taken. The kernel always tells CPU time, faults and
 * context switches. Hardware counters need perf_event_open(), and are null where that is refused or
 * where they were not counting throughout: scaling a short pause's count would be a guess.
 */
#pragma once

#include "base/names.h"
#include "platform/pool.h"

enum { HARDWARE_COUNTERS = 4 };

struct perf_event {
    uint32_t type;
    uint64_t config;
};

/* Cycles, instructions, cache misses and TLB misses, in user mode. */
extern const struct perf_event hardware_events[HARDWARE_COUNTERS];

/* Their keys and those of the kernel's counts. */
struct name counter_names(size_t index);

/* For the pool's workers and the calling thread. */
struct counters *counters_open(struct pool *pool,
                               const struct perf_event events[HARDWARE_COUNTERS]);
void counters_close(struct counters *counters);

/* Why some hardware counter is null, and the remedy; NULL if all have worked so far. */
const char *counters_unavailable(const struct counters *counters);

/* Both wake the pool, so they belong outside the clock. */
void counters_start(struct counters *counters);
void counters_stop(struct counters *counters);

/* Totals over all the threads, and each worker's own under `per_worker`; and `reference_ns`, the
 * workers' mean time for the loop of reference_loop.h. */
void counters_to_sample(const struct counters *counters, json_t *sample);

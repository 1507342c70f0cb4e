/*
 * What each thread used while a sample was taken. The kernel always tells CPU time, faults and
 * context switches. Hardware counters need perf_event_open(). They are unknown where that is
 * refused, or where they were not counting throughout: scaling a short count would be a guess.
 */
#pragma once

#include "platform/pool.h"
#include "record/record.h"

enum counter {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_CACHE_MISSES,
    COUNTER_TLB_MISSES,
    HARDWARE_COUNTERS,
    COUNTER_CPU_NS = HARDWARE_COUNTERS,
    COUNTER_PAGE_FAULTS,
    COUNTER_CONTEXT_SWITCHES,
    COUNTER_PREEMPTIONS,
    COUNTER_KINDS
};

struct perf_event {
    uint32_t type;
    uint64_t config;
};

/* The events behind the hardware counters. They are counted in user mode only. */
extern const struct perf_event hardware_events[HARDWARE_COUNTERS];

/* For the pool's workers and the calling thread. */
struct counters *counters_open(struct pool *pool,
                               const struct perf_event events[HARDWARE_COUNTERS]);
void counters_close(struct counters *counters);

/* Why some hardware counter is unknown, and the remedy; NULL if all have worked so far. */
const char *counters_unavailable(const struct counters *counters);

/* Both wake the pool, so call them outside the timed interval. */
void counters_start(struct counters *counters);
void counters_stop(struct counters *counters);

/* From the last start to the last stop, or NOT_MEASURED. The total includes the calling thread. */
uint64_t counter_of_worker(const struct counters *counters, enum counter counter, unsigned worker);
uint64_t counter_total(const struct counters *counters, enum counter counter);

/* The workers' mean time for the loop of reference_loop.h, which they ran at the last stop. */
uint64_t mean_reference_ns(const struct counters *counters);

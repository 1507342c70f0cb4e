/*
 * Phase times and work counts for each thread, like G1's G1GCPhaseTimes. Each worker has a struct
 * thread_times, and the coordinator has one for the serial phases. Each has one writer at a time. A
 * parallel phase with too little work to wake a worker runs on the coordinator, but counts as
 * worker 0's.
 */
#pragma once

#include "record/record.h"

/*
 * One interval on a thread's timeline. Phases that interleave, such as root scanning and copying,
 * are shown one after the other.
 */
struct span {
    enum metric_id phase;
    uint64_t start_ns;
    uint64_t duration_ns;
};

struct thread_times {
    CACHE_ALIGNED uint64_t values[METRIC_COUNT];
    struct span *spans;
    size_t span_count;
};

struct phase_times {
    unsigned workers;
    uint64_t start_ns;
    size_t span_capacity;
    struct thread_times *threads; /* one for each worker, then the coordinator's */
};

struct worker_summary {
    unsigned workers; /* how many took part; 0 if the phase was skipped */
    uint64_t min;
    uint64_t max;
    uint64_t sum;
};

bool phase_times_init(struct phase_times *times, unsigned workers);
void phase_times_release(struct phase_times *times);

/* Clears all times, and makes room for `increments` increments. False when out of memory. */
bool phase_times_clear(struct phase_times *times, size_t increments);

static inline struct thread_times *coordinator_times(const struct phase_times *times)
{
    return &times->threads[times->workers];
}

static inline void times_add(struct thread_times *thread, enum metric_id metric, uint64_t value)
{
    add_measured(&thread->values[metric], value);
}

/* Adds time to a phase, and an interval to the timeline. Returns the interval's end. */
uint64_t times_add_span(struct thread_times *thread, enum metric_id phase, uint64_t start_ns,
                        uint64_t duration_ns);

/* The same, for a phase that ends now. */
uint64_t times_end_phase(struct thread_times *thread, enum metric_id phase, uint64_t start_ns);

struct worker_summary phase_times_summary(const struct phase_times *times, enum metric_id metric);

/* Fills in every value of the record that is not a TOTAL. */
void phase_times_to_record(const struct phase_times *times, struct pause_record *record);

/*
 * The per-worker table behind a pause record: a thread for each worker, and one for the
 * coordinator, which holds the serial phases. A thread has one writer at a time. A parallel phase
 * that has too little work to wake the pool for runs on the coordinator, and is booked to worker 0.
 */
#pragma once

#include "record/record.h"

/* A stretch of the timeline. Parts of a phase that alternate are laid end to end. */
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
    struct thread_times *threads; /* the coordinator's is last */
};

struct worker_summary {
    unsigned workers; /* 0 if skipped */
    uint64_t min;
    uint64_t max;
    uint64_t sum;
};

bool phase_times_init(struct phase_times *times, unsigned workers);
void phase_times_release(struct phase_times *times);

/* Empties the table, with room for the timeline of so many increments. False when out of memory. */
bool phase_times_clear(struct phase_times *times, size_t increments);

static inline struct thread_times *coordinator_times(const struct phase_times *times)
{
    return &times->threads[times->workers];
}

static inline void times_add(struct thread_times *thread, enum metric_id metric, uint64_t value)
{
    add_measured(&thread->values[metric], value);
}

/* Books time to a phase, and puts it on the timeline. Returns its end. */
uint64_t times_add_span(struct thread_times *thread, enum metric_id phase, uint64_t start_ns,
                        uint64_t duration_ns);

/* The same, for a phase that ends now. */
uint64_t times_end_phase(struct thread_times *thread, enum metric_id phase, uint64_t start_ns);

struct worker_summary phase_times_summary(const struct phase_times *times, enum metric_id metric);

/* Fills in every value of the record that is not a TOTAL. */
void phase_times_to_record(const struct phase_times *times, struct pause_record *record);

/*
 * Terminators detect the end of a work-stealing phase.
 *
 * Invariant: a worker offers termination only with an empty queue, and creates no task while its
 * offer stands. So once all workers offer at the same time, no task is left and none can appear.
 */
#pragma once

#include "work/stealing.h"

/* The first member of each terminator's own state. */
struct terminator {
    const struct terminator_type *type;
    const struct queue_set *queues;
};

struct terminator_type {
    const char *name;
    const char *summary;
    struct terminator *(*create)(const struct queue_set *queues);
    void (*destroy)(struct terminator *terminator);
    /* Before each phase, while no worker runs. */
    void (*reset)(struct terminator *terminator);
    /* True when all workers have offered; false, with the offer withdrawn, if tasks turn up. */
    bool (*offer)(struct terminator *terminator);
    /* Optional. If it is set, call it after pushing tasks that others could steal. */
    void (*announce)(struct terminator *terminator);
};

extern const struct terminator_type classic_terminator, spin_master_terminator,
    wait_notify_terminator;

/* NULL past the last one, or for an unknown name. */
const struct terminator_type *terminator_at(size_t index);
const struct terminator_type *terminator_named(const char *name);

/* G1's backoff: a repeating cycle of spins that double in length, then a yield. */
struct backoff {
    unsigned steps;
};

/* Waits a little. False, without waiting, when it is time to sleep instead. */
bool backoff_step(struct backoff *backoff);

#define BACKOFF_SLEEP_NS UINT64_C(1000000)

/*
 * Terminators decide when a phase of work stealing is over.
 *
 * A worker offers to terminate only with an empty queue, and only a worker that is not offering can
 * make tasks. So once all of them offer at the same time, no task is left and none can appear.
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
    /* NULL, or to be called after pushing tasks that others could take. */
    void (*announce)(struct terminator *terminator);
};

extern const struct terminator_type classic_terminator, spin_master_terminator,
    wait_notify_terminator;

/* NULL past the last one, or for an unknown name. */
const struct terminator_type *terminator_at(size_t index);
const struct terminator_type *terminator_named(const char *name);

/* G1's idle loop: spins that double in length and a yield, round and round. */
struct backoff {
    unsigned steps;
};

/* Waits a little. False, without waiting, when it is time to sleep instead. */
bool backoff_step(struct backoff *backoff);

#define BACKOFF_SLEEP_NS UINT64_C(1000000)

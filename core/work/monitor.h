/*
 * OpenJ9's termination protocol: one monitor, a count of waiters and a round number. Nobody spins.
 *
 * A worker that publishes work wakes one waiter. A worker that finds no work waits, and the last
 * one to do so ends the round. A missed wake-up cannot lose work, because its publisher is awake.
 */
#pragma once

#include "platform/basics.h"

#include <pthread.h>
#include <stdatomic.h>

struct monitor {
    CACHE_ALIGNED atomic_uint waiting; /* written under the lock */
    CACHE_ALIGNED pthread_mutex_t lock;
    pthread_cond_t work;
    pthread_cond_t barrier;
    unsigned workers;
    unsigned round;    /* incremented at each termination */
    unsigned arrived;  /* workers waiting at the barrier */
    unsigned crossing; /* incremented each time that the barrier opens */
};

/* OpenJ9's stalls: a wait is a complete stall if termination ended it, else a work stall. */
struct stalls {
    uint64_t work_count; /* counted even if another worker then took the work */
    uint64_t work_ns;
    uint64_t complete_count;
    uint64_t complete_ns;
};

void monitor_init(struct monitor *monitor, unsigned workers);
void monitor_release(struct monitor *monitor);

/*
 * The number of waiters. Relaxed, with set_waiting(): a hint. A work list's own lock publishes the
 * work on it.
 */
static inline unsigned monitor_waiting(const struct monitor *monitor)
{
    return atomic_load_explicit(&monitor->waiting, memory_order_relaxed);
}

/* Wakes one waiter, if there is any. Call it after publishing work. */
void monitor_notify(struct monitor *monitor);

/* Waits for work. True if some has become visible; false when the round is over. */
bool monitor_await_work(struct monitor *monitor, bool (*is_visible)(const void *context),
                        const void *context, struct stalls *stalls);

/*
 * A barrier for all workers. The last to arrive runs `decide`, unless that is NULL. Afterwards
 * every worker sees what `decide` and the other workers wrote.
 */
void monitor_barrier(struct monitor *monitor, void (*decide)(void *context), void *context);

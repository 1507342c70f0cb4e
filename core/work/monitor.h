/*
 * OpenJ9's way to wait: one monitor, a count of waiters and a round number, with no spinning.
 *
 * Whoever publishes work wakes one waiter. A worker that finds none joins the count, and the last
 * to join ends the round. A wake-up that is missed loses no work, as its publisher is still awake.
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
    unsigned round;
    unsigned arrived; /* at the barrier */
    unsigned crossing;
};

/* Waits, by how they ended. */
struct stalls {
    uint64_t work_count; /* with the round unchanged, even if no work was won */
    uint64_t work_ns;
    uint64_t complete_count;
    uint64_t complete_ns;
};

void monitor_init(struct monitor *monitor, unsigned workers);
void monitor_release(struct monitor *monitor);

/* Relaxed, with no partner: a hint. The work itself is handed over by its list's own lock. */
static inline unsigned monitor_waiting(const struct monitor *monitor)
{
    return atomic_load_explicit(&monitor->waiting, memory_order_relaxed);
}

/* After publishing work. */
void monitor_notify(struct monitor *monitor);

/* For a worker without work. True if some has become visible; false when the round is over. */
bool monitor_await_work(struct monitor *monitor, bool (*is_visible)(const void *context),
                        const void *context, struct stalls *stalls);

/* The last to arrive runs `decide`, unless NULL. All then see what it and the others wrote. */
void monitor_barrier(struct monitor *monitor, void (*decide)(void *context), void *context);

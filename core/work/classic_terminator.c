/*
 * G1's terminator up to JDK 11: every idle worker spins on a shared counter and polls every deque.
 *
 * All accesses to the counter are relaxed, with each other as partners. Only its modification order
 * matters: the deques publish tasks, and pool_run() publishes results.
 */
#include "work/terminator.h"

#include "platform/clock.h"

#include <stdlib.h>

struct classic {
    struct terminator base;
    CACHE_ALIGNED atomic_uint offered; /* workers that have offered to terminate */
};

/* Withdraws an offer. Fails once all workers have offered, as some may have left already. */
static bool withdraw(struct classic *self, unsigned workers)
{
    unsigned offered = atomic_load_explicit(&self->offered, memory_order_relaxed);
    while (offered < workers)
        if (atomic_compare_exchange_weak_explicit(&self->offered, &offered, offered - 1,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    return false;
}

static bool offer(struct terminator *terminator)
{
    struct classic *self = (struct classic *)terminator;
    unsigned workers = terminator->queues->count;
    struct backoff backoff = {0};

    atomic_fetch_add_explicit(&self->offered, 1, memory_order_relaxed);
    while (atomic_load_explicit(&self->offered, memory_order_relaxed) < workers) {
        if (!backoff_step(&backoff)) {
            struct timespec nap = timespec_of(BACKOFF_SLEEP_NS);
            nanosleep(&nap, NULL);
        }
        if (queue_set_visible_tasks(terminator->queues, 1) > 0)
            return !withdraw(self, workers);
    }
    return true;
}

static void reset(struct terminator *terminator)
{
    atomic_init(&((struct classic *)terminator)->offered, 0);
}

static struct terminator *create(const struct queue_set *queues)
{
    struct classic *self = memory_allocate_aligned(sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct terminator){&classic_terminator, queues};
    return &self->base;
}

static void destroy(struct terminator *terminator)
{
    free(terminator);
}

const struct terminator_type classic_terminator = {
    .name = "classic",
    .summary = "every idle worker spins (G1 up to JDK 11)",
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .offer = offer,
};

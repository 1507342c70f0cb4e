/*
 * G1's terminator since JDK 12 (Hassanein, ISMM 2016; JDK-8204947). One idle worker, the spin
 * master, polls the deques. The others sleep with a timeout, and it wakes one for each task it
 * sees.
 */
#include "work/terminator.h"

#include "platform/clock.h"

#include <stdlib.h>

struct spin_master {
    struct terminator base;
    CACHE_ALIGNED pthread_mutex_t lock;
    pthread_cond_t wake_up;
    unsigned offered; /* this and `has_master` are guarded by the lock */
    bool has_master;
};

static bool all_offered(const struct spin_master *self)
{
    return self->offered == self->base.queues->count;
}

static void wake_for_tasks(struct spin_master *self, size_t tasks)
{
    if (tasks >= self->offered - 1) {
        pthread_cond_broadcast(&self->wake_up);
        return;
    }
    for (; tasks > 1; tasks--) /* one is for the master itself */
        pthread_cond_signal(&self->wake_up);
}

/* Holds the lock on entry and return. True if it saw tasks. */
static bool spin_as_master(struct spin_master *self)
{
    struct backoff backoff = {0};
    size_t tasks = 0;
    self->has_master = true;
    for (bool patient = true; patient && tasks == 0 && !all_offered(self);) {
        pthread_mutex_unlock(&self->lock);
        patient = backoff_step(&backoff);
        tasks = queue_set_visible_tasks(self->base.queues, SIZE_MAX);
        pthread_mutex_lock(&self->lock);
    }
    self->has_master = false;
    if (tasks > 0)
        wake_for_tasks(self, tasks);
    return tasks > 0;
}

/* Holds the lock on entry and return. True if it saw tasks. */
static bool nap(struct spin_master *self)
{
    struct timespec deadline = timespec_of(now_ns() + BACKOFF_SLEEP_NS);
    pthread_cond_timedwait(&self->wake_up, &self->lock, &deadline);
    return !all_offered(self) && queue_set_visible_tasks(self->base.queues, 1) > 0;
}

static bool offer(struct terminator *terminator)
{
    struct spin_master *self = (struct spin_master *)terminator;
    if (terminator->queues->count == 1)
        return true;

    pthread_mutex_lock(&self->lock);
    self->offered++;
    if (all_offered(self))
        pthread_cond_broadcast(&self->wake_up);
    for (bool saw_tasks = false; !saw_tasks && !all_offered(self);) {
        saw_tasks = !self->has_master && spin_as_master(self);
        if (!saw_tasks && !all_offered(self))
            saw_tasks = nap(self);
    }
    bool terminated = all_offered(self);
    if (!terminated)
        self->offered--;
    pthread_mutex_unlock(&self->lock);
    return terminated;
}

static void reset(struct terminator *terminator)
{
    ((struct spin_master *)terminator)->offered = 0;
}

static struct terminator *create(const struct queue_set *queues)
{
    struct spin_master *self = memory_allocate_aligned(sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct terminator){&spin_master_terminator, queues};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->wake_up, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&self->lock, NULL);
    return &self->base;
}

static void destroy(struct terminator *terminator)
{
    struct spin_master *self = (struct spin_master *)terminator;
    pthread_cond_destroy(&self->wake_up);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

const struct terminator_type spin_master_terminator = {
    .name = "spin-master",
    .summary = "one idle worker spins and wakes the others (G1 since JDK 12)",
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .offer = offer,
};

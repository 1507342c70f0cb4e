/*
 * A persistent pool of pinned worker threads, like HotSpot's WorkGang.
 *
 * pool_run() synchronises the serial and the parallel parts of a pause: the workers see all that
 * the caller wrote before the call, and the caller sees all that they wrote when it returns.
 */
#pragma once

#include "platform/topology.h"

#include <pthread.h>
#include <stdatomic.h>

typedef void pool_task(void *context, unsigned worker);

struct pool_worker {
    struct pool *pool;
    pthread_t thread;
    const struct place *place; /* where it should run */
    unsigned node_index;       /* the index of place->memory_node in the pool's `nodes` */
    int pin_errno;
    unsigned actual_cpu; /* from the kernel, after pinning */
    unsigned actual_node;
};

struct pool {
    const struct topology *topology;
    unsigned size;
    struct pool_worker *workers;
    struct node_list nodes; /* the memory nodes of the workers */
    int pin_errno;          /* why some worker is not pinned, or 0 */
    uint64_t running_ns;    /* the time that all its tasks so far have taken, waking included */

    pool_task *task;
    void *context;
    CACHE_ALIGNED atomic_uint round;      /* counts the tasks started; idle workers sleep on it */
    CACHE_ALIGNED atomic_uint unfinished; /* workers still in the task; the caller sleeps on it */
};

/* A failure to pin is only recorded, in `pin_errno`: the caller decides whether it is an error. */
struct pool *pool_create(const struct topology *topology, enum placement placement, unsigned size,
                         struct evac_error *error);
void pool_destroy(struct pool *pool);

/* Runs the task once on every worker, and waits for them all. */
void pool_run(struct pool *pool, pool_task *task, void *context);

/* Zeroed, resident pages on the worker's node, or NULL. Release them with memory_unmap(). */
void *pool_map_local(const struct pool *pool, unsigned worker, size_t bytes);

/* Divides `count` items evenly: a worker's share runs from here to the next worker's start. */
static inline size_t pool_share_start(const struct pool *pool, unsigned worker, size_t count)
{
    return count * worker / pool->size;
}

/*
 * A persistent gang of pinned threads.
 *
 * pool_run() is the hand-over between the serial and the parallel parts of a pause: the workers see
 * all that the caller wrote before it, and the caller sees all that they wrote when it returns.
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
    unsigned node_index;       /* of place->memory_node in the pool's `nodes` */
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

    pool_task *task;
    void *context;
    CACHE_ALIGNED atomic_uint round;
    CACHE_ALIGNED atomic_uint unfinished;
};

/* A refused pinning is left in `pin_errno`: the caller decides whether that is an error. */
struct pool *pool_create(const struct topology *topology, enum placement placement, unsigned size,
                         struct evac_error *error);
void pool_destroy(struct pool *pool);

/* Runs the task once on every worker, and waits for them all. */
void pool_run(struct pool *pool, pool_task *task, void *context);

/* Zeroed, resident pages on the worker's node, or NULL. Release them with memory_unmap(). */
void *pool_map_local(const struct pool *pool, unsigned worker, size_t bytes);

/* Where a worker's even share of `count` items starts. It ends where the next worker's starts. */
static inline size_t pool_share_start(const struct pool *pool, unsigned worker, size_t count)
{
    return count * worker / pool->size;
}

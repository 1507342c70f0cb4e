/*
 * A persistent pool of pinned worker threads, like HotSpot's WorkGang.
 *
 * pool_run() synchronises the serial and the parallel parts of a pause: the workers see all that
 * the caller wrote before the call, and the caller sees all that they wrote when it returns.
 *
 * The threads form a tree, through which a task starts and ends, so no thread wakes more than
 * POOL_FAN_OUT others, and no more than those and their parent write one cache line. The caller is
 * at position 0, the worker of rank r at r + 1, and the children of p from p * POOL_FAN_OUT + 1.
 * Ranks go round the nodes, so that a task on a few workers has the bandwidth of several nodes.
 */
#pragma once

#include "platform/topology.h"

#include <pthread.h>
#include <stdatomic.h>

enum { POOL_FAN_OUT = 16 };

typedef void pool_task(void *context, unsigned worker);

struct pool_worker {
    struct pool *pool;
    pthread_t thread;
    bool has_thread;
    const struct place *place; /* where it should run */
    unsigned node_index;       /* the index of place->memory_node in the pool's `nodes` */
    unsigned rank;             /* a task on n workers runs on the ranks below n */
    int pin_errno;
    unsigned actual_cpu; /* from the kernel, after pinning */
    unsigned actual_node;
};

/* What a thread shares with its children in the tree. */
struct pool_branch {
    CACHE_ALIGNED atomic_uint calls;      /* a bit for each child, flipped to start it */
    CACHE_ALIGNED atomic_uint unfinished; /* their subtrees in the task, and the parent if it is */
};

struct pool {
    const struct topology *topology;
    unsigned size;
    unsigned started; /* threads, by rank: fewer than `size` only if pool_create() fails */
    struct pool_worker *workers;
    struct node_list nodes; /* the memory nodes of the workers */
    int pin_errno;          /* why some worker is not pinned, or 0 */
    uint64_t running_ns;    /* the time that all its tasks so far have taken, waking included */

    pool_task *task;
    void *context;
    unsigned called; /* how many workers run `task` */
    struct pool_branch branches[(MAX_WORKERS - 1) / POOL_FAN_OUT + 1]; /* by position */
};

/* A failure to pin is only recorded, in `pin_errno`: the caller decides whether it is an error. */
struct pool *pool_create(const struct topology *topology, enum placement placement, unsigned size,
                         struct evac_error *error);
void pool_destroy(struct pool *pool);

/* Runs the task once on every worker, and waits for them all. */
void pool_run(struct pool *pool, pool_task *task, void *context);

/* The same on `count` workers, from 1 to all. The others stay asleep. */
void pool_run_on(struct pool *pool, unsigned count, pool_task *task, void *context);

/* Zeroed, resident pages on the worker's node, or NULL. Release them with memory_unmap(). */
void *pool_map_local(const struct pool *pool, unsigned worker, size_t bytes);

/* Divides `count` items evenly: a worker's share runs from here to the next worker's start. */
static inline size_t pool_share_start(const struct pool *pool, unsigned worker, size_t count)
{
    return count * worker / pool->size;
}

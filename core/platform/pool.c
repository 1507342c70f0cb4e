/* The worker threads: starting and pinning them, and running one task on all of them. */
#include "platform/pool.h"

#include "platform/clock.h"
#include "platform/futex.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Wakes every worker to run `task`. A NULL task makes them exit. */
static void start_round(struct pool *pool, pool_task *task, void *context)
{
    pool->task = task;
    pool->context = context;
    /* Relaxed: the release below publishes it, to the decrement in serve(). */
    atomic_store_explicit(&pool->unfinished, pool->size, memory_order_relaxed);
    /* Release: pairs with the acquire in serve(). */
    atomic_fetch_add_explicit(&pool->round, 1, memory_order_release);
    futex_wake_all(&pool->round);
}

void pool_run(struct pool *pool, pool_task *task, void *context)
{
    uint64_t start = now_ns();
    start_round(pool, task, context);
    /* Acquire: pairs with every worker's release in serve(). */
    for (unsigned left; (left = atomic_load_explicit(&pool->unfinished, memory_order_acquire));)
        futex_wait(&pool->unfinished, left);
    pool->running_ns += now_ns() - start;
}

/* A worker thread's main loop. */
static void *serve(void *argument)
{
    struct pool_worker *self = argument;
    struct pool *pool = self->pool;
    for (unsigned served = 0;; served++) {
        /* Acquire: pairs with the release in start_round(). */
        while (atomic_load_explicit(&pool->round, memory_order_acquire) == served)
            futex_wait(&pool->round, served);
        if (!pool->task)
            return NULL;
        pool->task(pool->context, (unsigned)(self - pool->workers));
        /* Release: pairs with the acquire in pool_run(). */
        if (atomic_fetch_sub_explicit(&pool->unfinished, 1, memory_order_release) == 1)
            futex_wake_all(&pool->unfinished);
    }
}

static void pin_worker(void *context, unsigned worker)
{
    struct pool *pool = context;
    struct pool_worker *self = &pool->workers[worker];
    self->pin_errno = topology_pin_thread(pool->topology, self->place->cpu);
    syscall(SYS_getcpu, &self->actual_cpu, &self->actual_node, NULL);
}

struct pool *pool_create(const struct topology *topology, enum placement placement, unsigned size,
                         struct evac_error *error)
{
    if (size < 1 || size > MAX_WORKERS) {
        error_format(error, "%u workers is outside the limits, 1 to %d", size, MAX_WORKERS);
        return NULL;
    }
    struct pool *pool = memory_allocate_aligned(sizeof *pool);
    if (!pool || !(pool->workers = calloc(size, sizeof *pool->workers))) {
        error_format(error, "out of memory for %u workers", size);
        free(pool);
        return NULL;
    }
    pool->topology = topology;

    for (; pool->size < size; pool->size++) {
        struct pool_worker *worker = &pool->workers[pool->size];
        worker->pool = pool;
        worker->place = topology_place(topology, placement, pool->size);
        worker->node_index = node_list_add(&pool->nodes, worker->place->memory_node);
        int cause = pthread_create(&worker->thread, NULL, serve, worker);
        if (cause != 0) {
            error_format(error, "cannot start worker %u of %u: %s%s", pool->size + 1, size,
                         strerror(cause),
                         cause == EAGAIN ? " (too many threads, or no memory for a stack)" : "");
            pool_destroy(pool);
            return NULL;
        }
    }

    pool_run(pool, pin_worker, pool);
    for (unsigned worker = 0; worker < size && pool->pin_errno == 0; worker++)
        pool->pin_errno = pool->workers[worker].pin_errno;
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    start_round(pool, NULL, NULL);
    for (unsigned worker = 0; worker < pool->size; worker++)
        pthread_join(pool->workers[worker].thread, NULL);
    free(pool->workers);
    free(pool);
}

void *pool_map_local(const struct pool *pool, unsigned worker, size_t bytes)
{
    void *memory = memory_map(bytes, 0);
    if (!memory)
        return NULL;
    /* The result is ignored: if this binding fails, so does the heap's, and that is reported. */
    struct node_list node = {1, {pool->workers[worker].place->memory_node}};
    if (pool->topology->is_this_machine)
        memory_bind(memory, bytes, MEMORY_PREFER, &node);
    memory_touch(memory, bytes);
    return memory;
}

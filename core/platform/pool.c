/* The worker threads: starting and pinning them, and running one task on some or all. */
#include "platform/pool.h"

#include "platform/assertions.h"
#include "platform/clock.h"
#include "platform/futex.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static unsigned parent_of(unsigned position)
{
    return (position - 1) / POOL_FAN_OUT;
}

/*
 * Wakes this thread's children in the wake-up tree (pool.h) that the task needs, and returns
 * whether there are any. It makes one system call for all, as the first child might preempt a
 * parent that woke them one by one.
 */
static bool call_children(struct pool *pool, unsigned position)
{
    unsigned before = position * POOL_FAN_OUT;
    if (pool->called <= before)
        return false;
    unsigned children = (unsigned)min_size(pool->called - before, POOL_FAN_OUT);
    unsigned bits = (1U << children) - 1;
    struct pool_branch *branch = &pool->branches[position];
    /* Relaxed: the release below publishes it, to the decrement in finish(). */
    atomic_store_explicit(&branch->unfinished, children + (position > 0), memory_order_relaxed);
    /* Release: pairs with the acquire in await_call(). */
    atomic_fetch_xor_explicit(&branch->calls, bits, memory_order_release);
    futex_wake_bits(&branch->calls, bits);
    return true;
}

/*
 * Sleeps until the parent starts this thread's next task. The parent toggles the thread's bit once
 * for each task, so a task is pending when the bit differs from the parity of `served`.
 */
static void await_call(struct pool *pool, unsigned position, unsigned served)
{
    atomic_uint *calls = &pool->branches[parent_of(position)].calls;
    unsigned child = (position - 1) % POOL_FAN_OUT;
    for (;;) {
        /* Acquire: pairs with the release in call_children(). */
        unsigned seen = atomic_load_explicit(calls, memory_order_acquire);
        if ((seen >> child) % 2 != served % 2)
            return;
        futex_wait_bits(calls, seen, 1U << child);
    }
}

/*
 * Reports this thread as done, in a combining tree: the last thread of a subtree decrements the
 * count above it, and the last of all wakes the caller.
 */
static void finish(struct pool *pool, unsigned position)
{
    for (;; position = parent_of(position)) {
        atomic_uint *unfinished = &pool->branches[position].unfinished;
        /* Acquire and release: pairs with the other decrements, and the load in pool_run_on(). */
        if (atomic_fetch_sub_explicit(unfinished, 1, memory_order_acq_rel) != 1)
            return;
        if (position == 0) {
            futex_wake_all(unfinished);
            return;
        }
    }
}

/* A NULL task makes the workers exit. */
static void start_task(struct pool *pool, unsigned count, pool_task *task, void *context)
{
    pool->task = task;
    pool->context = context;
    pool->called = count;
    call_children(pool, 0);
}

void pool_run_on(struct pool *pool, unsigned count, pool_task *task, void *context)
{
    GUARANTEE(count >= 1 && count <= pool->size);
    uint64_t start = now_ns();
    start_task(pool, count, task, context);
    atomic_uint *unfinished = &pool->branches[0].unfinished;
    /* Acquire: pairs with the decrements in finish(). */
    for (unsigned left; (left = atomic_load_explicit(unfinished, memory_order_acquire));)
        futex_wait(unfinished, left);
    pool->running_ns += now_ns() - start;
}

void pool_run(struct pool *pool, pool_task *task, void *context)
{
    pool_run_on(pool, pool->size, task, context);
}

/* A worker thread's main loop. */
static void *serve(void *argument)
{
    struct pool_worker *self = argument;
    struct pool *pool = self->pool;
    unsigned position = self->rank + 1;
    char name[16]; /* the kernel's limit */
    snprintf(name, sizeof name, "evac-worker%td", self - pool->workers);
    prctl(PR_SET_NAME, name);
    for (unsigned served = 0;; served++) {
        await_call(pool, position, served);
        bool has_children = call_children(pool, position);
        if (!pool->task)
            return NULL;
        pool->task(pool->context, (unsigned)(self - pool->workers));
        finish(pool, has_children ? position : parent_of(position));
    }
}

/* Starts the first worker of each node, then the second of each, and so on. Returns an errno. */
static int start_threads(struct pool *pool)
{
    unsigned next_on_node[COUNT_OF(pool->nodes.ids)] = {0};
    for (unsigned node = 0; pool->started < pool->size; node = (node + 1) % pool->nodes.count) {
        unsigned *next = &next_on_node[node];
        while (*next < pool->size && pool->workers[*next].node_index != node)
            ++*next;
        if (*next == pool->size)
            continue;
        struct pool_worker *worker = &pool->workers[(*next)++];
        worker->rank = pool->started;
        int cause = pthread_create(&worker->thread, NULL, serve, worker);
        if (cause != 0)
            return cause;
        worker->has_thread = true;
        pool->started++;
    }
    return 0;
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
    pool->size = size;
    for (unsigned i = 0; i < size; i++) {
        struct pool_worker *worker = &pool->workers[i];
        worker->pool = pool;
        worker->place = topology_place(topology, placement, i);
        worker->node_index = node_list_add(&pool->nodes, worker->place->memory_node);
    }
    int cause = start_threads(pool);
    if (cause != 0) {
        error_format(error, "cannot start worker %u of %u: %s%s", pool->started + 1, size,
                     strerror(cause),
                     cause == EAGAIN ? " (too many threads, or no memory for a stack)" : "");
        pool_destroy(pool);
        return NULL;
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
    start_task(pool, pool->started, NULL, NULL);
    for (unsigned worker = 0; worker < pool->size; worker++)
        if (pool->workers[worker].has_thread)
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

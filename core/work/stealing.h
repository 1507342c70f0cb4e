/* G1's way to share work: a deque for each worker, and idle workers that rob the others. */
#pragma once

#include "platform/pointer_list.h"
#include "platform/pool.h"
#include "work/deque.h"
#include "work/work_stats.h"

struct terminator;

/* One worker's tasks, on its node. Only `deque` is for other threads. */
struct task_queue {
    struct deque *deque;
    CACHE_ALIGNED struct pointer_list overflow; /* what the ring had no room for */
    uint64_t overflowed;
    uint32_t random;
    int last_victim; /* -1 if the last steal failed */
};

struct queue_set {
    const struct pool *pool;
    unsigned count;
    size_t deque_cells;
    bool forgets_victims; /* as before JDK-8205921 */
    struct task_queue *queues[];
};

struct queue_set *queue_set_create(const struct pool *pool, size_t deque_cells);
void queue_set_destroy(struct queue_set *set);
size_t queue_set_memory_bytes(const struct queue_set *set);

/* The tasks that thieves can see, counting no further than `enough`. A hint. */
size_t queue_set_visible_tasks(const struct queue_set *set, size_t enough);

static inline void queue_push(struct task_queue *queue, void *task)
{
    if (unlikely(!deque_push_owner(queue->deque, task))) {
        pointer_list_push(&queue->overflow, task);
        queue->overflowed++;
    }
}

/* The next task to run, or NULL once the overflow is gone and at most `keep` are left. */
static inline void *queue_next(struct task_queue *queue, unsigned keep)
{
    /* Thieves cannot see the overflow, so it goes first, and to the deque if there is room. */
    while (unlikely(queue->overflow.count > 0)) {
        void *task = pointer_list_pop(&queue->overflow);
        if (!deque_push_owner(queue->deque, task))
            return task;
    }
    return deque_pop_owner(queue->deque, keep);
}

/* Runs a stolen task, then all that the worker's own queue holds. */
typedef void stolen_task_runner(void *context, void *task);

/* For a worker whose queue is empty. Returns when every worker has run out of tasks. */
void steal_until_terminated(struct queue_set *set, struct terminator *terminator, unsigned worker,
                            stolen_task_runner *run, void *context, struct work_stats *stats);

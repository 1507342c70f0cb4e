/* G1's work stealing: each worker has a task queue, and idle workers steal from the others'. */
#pragma once

#include "platform/pointer_list.h"
#include "platform/pool.h"
#include "work/deque.h"
#include "work/work_stats.h"

struct terminator;

/* One worker's tasks, allocated on its node. Other threads access only `deque`. */
struct task_queue {
    struct deque *deque;
    CACHE_ALIGNED struct pointer_list overflow; /* private stack for tasks when the deque is full */
    uint64_t overflowed;                        /* pushes that found it full */
    uint32_t random;
    int last_victim; /* -1 if the last steal failed */
};

struct queue_set {
    const struct pool *pool;
    unsigned count;
    size_t deque_cells;
    bool forgets_victims; /* always picks two random victims, as before JDK-8205921 */
    struct task_queue *queues[];
};

struct queue_set *queue_set_create(const struct pool *pool, size_t deque_cells);
void queue_set_destroy(struct queue_set *set);
size_t queue_set_memory_bytes(const struct queue_set *set);
/* One worker's queue, without its overflow stack. */
struct extent queue_set_memory_of(const struct queue_set *set, unsigned worker);

/* Estimates how many tasks could be stolen, and stops counting at `enough`. */
size_t queue_set_visible_tasks(const struct queue_set *set, size_t enough);

static inline void queue_push(struct task_queue *queue, void *task)
{
    if (unlikely(!deque_push_owner(queue->deque, task))) {
        pointer_list_push(&queue->overflow, task);
        queue->overflowed++;
    }
}

/* The next task to run; NULL once the overflow stack is empty and at most `keep` are left. */
static inline void *queue_next(struct task_queue *queue, unsigned keep)
{
    /* Thieves cannot see the overflow stack, so drain it first, into the deque if there is room. */
    while (unlikely(queue->overflow.count > 0)) {
        void *task = pointer_list_pop(&queue->overflow);
        if (!deque_push_owner(queue->deque, task))
            return task;
    }
    return deque_pop_owner(queue->deque, keep);
}

/* Runs a stolen task, then drains the worker's own queue. */
typedef void stolen_task_runner(void *context, void *task);

/* Steals and runs tasks until all workers are out of them. The caller's queue must be empty. */
void steal_until_terminated(struct queue_set *set, struct terminator *terminator, unsigned worker,
                            stolen_task_runner *run, void *context, struct work_stats *stats);

/* G1's work stealing: choosing a victim, and the loop that steals until termination. */
#include "work/stealing.h"

#include "platform/clock.h"
#include "work/terminator.h"

#include <stdlib.h>

static size_t queue_bytes(const struct queue_set *set)
{
    return sizeof(struct task_queue) + deque_bytes(set->deque_cells);
}

struct queue_set *queue_set_create(const struct pool *pool, size_t deque_cells)
{
    struct queue_set *set = calloc(1, sizeof *set + pool->size * sizeof(struct task_queue *));
    if (!set)
        return NULL;
    set->pool = pool;
    set->deque_cells = deque_cells;
    for (; set->count < pool->size; set->count++) {
        struct task_queue *queue = pool_map_local(pool, set->count, queue_bytes(set));
        if (!queue) {
            queue_set_destroy(set);
            return NULL;
        }
        queue->deque = (struct deque *)(queue + 1);
        queue->deque->mask = (unsigned)deque_cells - 1;
        queue->random = 17; /* G1 gives every queue this seed */
        queue->last_victim = -1;
        set->queues[set->count] = queue;
    }
    return set;
}

void queue_set_destroy(struct queue_set *set)
{
    for (unsigned i = 0; set && i < set->count; i++) {
        pointer_list_release(&set->queues[i]->overflow);
        memory_unmap(set->queues[i], queue_bytes(set));
    }
    free(set);
}

struct extent queue_set_memory_of(const struct queue_set *set, unsigned worker)
{
    return (struct extent){(char *)set->queues[worker], queue_bytes(set)};
}

size_t queue_set_memory_bytes(const struct queue_set *set)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < set->count; i++)
        bytes += queue_bytes(set) + set->queues[i]->overflow.capacity * sizeof(void *);
    return bytes;
}

size_t queue_set_visible_tasks(const struct queue_set *set, size_t enough)
{
    size_t tasks = 0;
    for (unsigned i = 0; i < set->count && tasks < enough; i++)
        tasks += deque_size_hint(set->queues[i]->deque);
    return tasks;
}

/* A random worker other than the two given, from Park and Miller's generator. */
static unsigned random_victim(struct task_queue *thief, unsigned count, unsigned not_this,
                              unsigned nor_this)
{
    for (;;) {
        thief->random = (uint32_t)((uint64_t)thief->random * 16807 % INT32_MAX);
        unsigned victim = thief->random % count;
        if (victim != not_this && victim != nor_this)
            return victim;
    }
}

/*
 * Best of two: the longer queue of a random worker and the last successful victim. If the last
 * steal failed, both are random.
 */
static unsigned choose_victim(struct queue_set *set, unsigned worker)
{
    if (set->count == 2)
        return 1 - worker;
    struct task_queue *thief = set->queues[worker];
    unsigned first = thief->last_victim >= 0 ? (unsigned)thief->last_victim
                                             : random_victim(thief, set->count, worker, worker);
    unsigned second = random_victim(thief, set->count, worker, first);
    return deque_size_hint(set->queues[second]->deque) > deque_size_hint(set->queues[first]->deque)
               ? second
               : first;
}

static void *steal(struct queue_set *set, unsigned worker, struct work_stats *stats)
{
    const struct pool_worker *workers = set->pool->workers;
    for (unsigned tries = 0; set->count > 1 && tries < 2 * set->count; tries++) {
        unsigned victim = choose_victim(set, worker);
        void *task = deque_steal(set->queues[victim]->deque);
        stats->steal_attempts++;
        set->queues[worker]->last_victim = task && !set->forgets_victims ? (int)victim : -1;
        if (task) {
            stats->steals++;
            stats->remote_steals += workers[victim].place->node != workers[worker].place->node;
            return task;
        }
    }
    return NULL;
}

void steal_until_terminated(struct queue_set *set, struct terminator *terminator, unsigned worker,
                            stolen_task_runner *run, void *context, struct work_stats *stats)
{
    for (bool terminated = false; !terminated;) {
        for (void *task; (task = steal(set, worker, stats));)
            run(context, task);

        uint64_t start = now_ns();
        terminated = terminator->type->offer(terminator);
        stats->termination_attempts++;
        stats->termination_ns += now_ns() - start;
    }
    GUARANTEE(deque_size_hint(set->queues[worker]->deque) == 0 &&
              set->queues[worker]->overflow.count == 0);
}

/*
 * Work donation, with sleeping termination: the tuned engine's alternative to work stealing.
 *
 * Each worker keeps its tasks on a private stack, so push and pop need no fence. A worker that runs
 * out of tasks registers as idle and waits at its mailbox: it spins briefly, then sleeps. Busy
 * workers poll for idle ones, and post a batch of tasks to the nearest (idle_tree.h).
 *
 * Invariant: the last busy worker goes idle only when no task is on any stack or in any mailbox,
 * because a donor counts its receiver as busy before it can go idle itself. That last worker wakes
 * four others, who each wake four more.
 */
#pragma once

#include "work/idle_tree.h"
#include "work/work_stats.h"

enum { DONATION_BATCH = 128 };

/* A task is two words, which only the engine interprets. */
struct task {
    uintptr_t first;
    uintptr_t second;
};

/* Tasks are in [bottom, top), oldest first. Giving the oldest away raises `bottom`. */
struct task_stack {
    struct task *top;
    struct task *bottom;
    struct task *end;
    struct task *memory;
    bool lost_tasks; /* tasks were dropped because memory ran out */
};

/* The free room that task_stack_make_room() guarantees. An empty stack has it too. */
enum { TASK_STACK_ROOM = 2304 };

/* The stack lies on the worker's node, also once it has grown. False when out of memory. */
bool task_stack_init(struct task_stack *stack, const struct pool *pool, unsigned worker);
void task_stack_release(struct task_stack *stack);
void task_stack_make_room(struct task_stack *stack);

static inline size_t task_stack_size(const struct task_stack *stack)
{
    return (size_t)(stack->top - stack->bottom);
}

static inline size_t task_stack_bytes(const struct task_stack *stack)
{
    return (size_t)(stack->end - stack->memory) * sizeof *stack->memory;
}

struct donation {
    const struct pool *pool;
    struct mailbox **mailboxes;
    struct idle_tree *idle;
};

struct donation *donation_create(const struct pool *pool);
void donation_destroy(struct donation *donation);
size_t donation_memory_bytes(const struct donation *donation);

/* Before each phase, while no worker runs. */
void donation_reset(struct donation *donation);

/* A hint that some worker waits for work: two loads, of lines that only idleness changes. */
static inline bool donation_is_wanted(const struct donation *donation, unsigned donor)
{
    return idle_tree_has_waiting(donation->idle, donor);
}

/*
 * For a busy worker: true if all the others are idle. It then sees all that they wrote, and they
 * stay idle until it donates.
 */
static inline bool donation_is_alone(const struct donation *donation, unsigned worker)
{
    return idle_tree_is_alone(donation->idle, worker);
}

/* Donates batches to idle workers, nearest first, but keeps half. Returns the tasks donated. */
size_t donation_give(struct donation *donation, unsigned donor, struct task_stack *stack);

/* Waits for a donation. True with new tasks on the stack; false when the phase is over. */
bool donation_await(struct donation *donation, unsigned worker, struct task_stack *stack,
                    struct work_stats *stats);

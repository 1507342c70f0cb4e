/*
 * Work donation, with sleeping termination: the tuned engine's alternative to work stealing.
 *
 * Each worker keeps its tasks on a private stack, so push and pop need no fence. A worker that runs
 * out of tasks registers as idle and waits at its mailbox: it spins briefly, then sleeps. Busy
 * workers poll the idle count, and post a batch of tasks to an idle worker, on their own node if
 * they can.
 *
 * Invariant: the idle count reaches the number of workers only when no task is on any stack or in
 * any mailbox, because a donor takes its receiver off the count before it can go idle itself. The
 * worker that completes the count wakes four others, who each wake four more.
 */
#pragma once

#include "platform/pool.h"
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

bool task_stack_init(struct task_stack *stack);
void task_stack_release(struct task_stack *stack);
void task_stack_make_room(struct task_stack *stack);

static inline size_t task_stack_size(const struct task_stack *stack)
{
    return (size_t)(stack->top - stack->bottom);
}

struct donation {
    const struct pool *pool;
    struct mailbox **mailboxes;
    uint64_t node_members[MAX_NODES][MAX_WORKERS / 64]; /* a bitmap of workers for each node */
    CACHE_ALIGNED atomic_uint idle_count;
    struct {
        CACHE_ALIGNED _Atomic uint64_t bits;
    } idle[MAX_WORKERS / 64]; /* a bitmap of the idle workers that no donor has claimed */
};

struct donation *donation_create(const struct pool *pool);
void donation_destroy(struct donation *donation);
size_t donation_memory_bytes(const struct donation *donation);

/* Before each phase, while no worker runs. */
void donation_reset(struct donation *donation);

/*
 * True if some worker is idle. Relaxed, with no partner: a hint. Polling is cheap, because nobody
 * writes this cache line while all workers are busy.
 */
static inline bool donation_is_wanted(const struct donation *donation)
{
    return atomic_load_explicit(&donation->idle_count, memory_order_relaxed) > 0;
}

/*
 * For a busy worker: true if all the others are idle. They stay idle until this worker donates.
 * Acquire: pairs with the increments in go_idle(), so that it sees all that they wrote.
 */
static inline bool donation_is_alone(const struct donation *donation)
{
    return atomic_load_explicit(&donation->idle_count, memory_order_acquire) ==
           donation->pool->size - 1;
}

/* Donates up to half of the stack to each idle worker in turn. Returns the tasks donated. */
size_t donation_give(struct donation *donation, unsigned donor, struct task_stack *stack);

/* Waits for a donation. True with new tasks on the stack; false when the phase is over. */
bool donation_await(struct donation *donation, unsigned worker, struct task_stack *stack,
                    struct work_stats *stats);

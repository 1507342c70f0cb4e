/*
 * Work sharing on demand, with sleeping termination: the tuned engine's alternative to stealing.
 *
 * Tasks live on private stacks that need no fence. A worker that runs dry says so and waits at its
 * own mailbox, asleep after a short spin. Busy workers glance at the number of idle ones now and
 * then, and post a batch to one of them, on their own node if they can.
 *
 * A donor takes its receiver off the idle count before it can go idle itself. So the count reaches
 * the number of workers only when no task is on any stack or in any mailbox, and whoever completes
 * it tells four others, who each tell four more.
 */
#pragma once

#include "platform/pool.h"
#include "work/work_stats.h"

enum { DONATION_BATCH = 128 };

/* Two words, whose meaning is the user's. */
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
    bool lost_tasks; /* out of memory; as in struct pointer_list */
};

/* Room for this many is always there after task_stack_make_room(), and in an empty stack. */
enum { TASK_STACK_ROOM = 2048 };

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
    uint64_t node_members[MAX_NODES][MAX_WORKERS / 64];
    CACHE_ALIGNED atomic_uint idle_count;
    struct {
        CACHE_ALIGNED _Atomic uint64_t bits;
    } idle[MAX_WORKERS / 64]; /* idle, and not yet claimed */
};

struct donation *donation_create(const struct pool *pool);
void donation_destroy(struct donation *donation);
size_t donation_memory_bytes(const struct donation *donation);

/* Before each phase, while no worker runs. */
void donation_reset(struct donation *donation);

/* Relaxed, with no partner: a hint, on a line that nobody writes while all workers are busy. */
static inline bool donation_is_wanted(const struct donation *donation)
{
    return atomic_load_explicit(&donation->idle_count, memory_order_relaxed) > 0;
}

/*
 * For a busy worker: true if all the others are idle, as they then stay until it feeds one.
 * Acquire: pairs with the increments in go_idle(), to show it all that they did.
 */
static inline bool donation_is_alone(const struct donation *donation)
{
    return atomic_load_explicit(&donation->idle_count, memory_order_acquire) ==
           donation->pool->size - 1;
}

/* Posts up to half of the stack to each idle worker in turn. Returns how many tasks went. */
size_t donation_give(struct donation *donation, unsigned donor, struct task_stack *stack);

/* For a worker with no task left. True with a batch on its stack; false when the phase is over. */
bool donation_await(struct donation *donation, unsigned worker, struct task_stack *stack,
                    struct work_stats *stats);

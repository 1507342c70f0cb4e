/* Private task stacks, and the mailboxes through which busy workers donate tasks to idle ones. */
#include "work/donation.h"

#include "platform/clock.h"
#include "platform/futex.h"

#include <stdlib.h>
#include <string.h>

/* An idle worker spins for this long before it sleeps: about the cost of sleeping and waking. */
#define SPIN_BEFORE_SLEEP_NS 50000
/* For this long it waits for its neighbours alone: a few of their polls. */
#define SPIN_BEFORE_ADVERTISING_NS 10000

enum { FIRST_STACK_TASKS = 8192 };
_Static_assert(FIRST_STACK_TASKS - TASK_STACK_ROOM >= DONATION_BATCH, "a new stack has room");

enum mailbox_state { MAILBOX_EMPTY, MAILBOX_SLEEPING, MAILBOX_FULL, MAILBOX_CLOSED };

struct mailbox {
    atomic_uint state;
    unsigned sender; /* the donor of a batch, or the worker that ended the phase */
    size_t count;
    struct task tasks[DONATION_BATCH];
};

bool task_stack_init(struct task_stack *stack, const struct pool *pool, unsigned worker)
{
    size_t capacity = FIRST_STACK_TASKS;
    struct task *memory = pool_map_local(pool, worker, capacity * sizeof *memory);
    if (memory)
        *stack = (struct task_stack){memory, memory, memory + capacity, memory, false};
    return memory != NULL;
}

void task_stack_release(struct task_stack *stack)
{
    memory_unmap(stack->memory, task_stack_bytes(stack));
}

void task_stack_make_room(struct task_stack *stack)
{
    if (stack->end - stack->top >= TASK_STACK_ROOM)
        return;
    size_t size = task_stack_size(stack), capacity = (size_t)(stack->end - stack->memory);
    memmove(stack->memory, stack->bottom, size * sizeof *stack->memory);
    /* Grow in small steps, to save memory: the stack can reach one task per three objects. */
    size_t step = max_size(capacity / 16, TASK_STACK_ROOM);
    if (size + step > capacity) {
        capacity += step;
        struct task *grown =
            memory_grow(stack->memory, task_stack_bytes(stack), capacity * sizeof *grown);
        if (grown) {
            stack->memory = grown;
            stack->end = grown + capacity;
        } else {
            stack->lost_tasks = true;
            size = 0;
        }
    }
    stack->bottom = stack->memory;
    stack->top = stack->memory + size;
}

struct donation *donation_create(const struct pool *pool)
{
    struct donation *donation = calloc(1, sizeof *donation);
    if (!donation || !(donation->mailboxes = calloc(pool->size, sizeof(struct mailbox *)))) {
        free(donation);
        return NULL;
    }
    donation->pool = pool;
    bool has_memory = (donation->idle = idle_tree_create(pool)) != NULL;
    for (unsigned worker = 0; has_memory && worker < pool->size; worker++) {
        donation->mailboxes[worker] = pool_map_local(pool, worker, sizeof(struct mailbox));
        has_memory = donation->mailboxes[worker] != NULL;
    }
    if (has_memory)
        return donation;
    donation_destroy(donation);
    return NULL;
}

void donation_destroy(struct donation *donation)
{
    if (!donation)
        return;
    for (unsigned worker = 0; worker < donation->pool->size; worker++)
        memory_unmap(donation->mailboxes[worker], sizeof(struct mailbox));
    idle_tree_destroy(donation->idle);
    free(donation->mailboxes);
    free(donation);
}

size_t donation_memory_bytes(const struct donation *donation)
{
    return sizeof *donation + donation->pool->size * sizeof(struct mailbox) +
           donation->idle->group_count * sizeof(struct idle_group);
}

void donation_reset(struct donation *donation)
{
    idle_tree_reset(donation->idle);
}

static void post(struct mailbox *mailbox, enum mailbox_state state)
{
    /* Release: pairs with the acquire in wait_for_post(). It publishes the batch, and every copy
     * that the batch's tasks point into. */
    if (atomic_exchange_explicit(&mailbox->state, state, memory_order_release) == MAILBOX_SLEEPING)
        futex_wake_all(&mailbox->state);
}

static void give_batch(struct donation *donation, unsigned donor, unsigned receiver,
                       struct task_stack *stack, size_t count)
{
    /* Donate every second task from the old end. An older task leads to more work (in a tree, twice
     * as much as the next), so this balances far better than cutting the stack in two. */
    struct mailbox *mailbox = donation->mailboxes[receiver];
    for (size_t i = count; i-- > 0;) {
        mailbox->tasks[i] = stack->bottom[2 * i];
        stack->bottom[count + i] = stack->bottom[2 * i + 1];
    }
    stack->bottom += count;
    mailbox->count = count;
    mailbox->sender = donor;
    post(mailbox, MAILBOX_FULL);
}

size_t donation_give(struct donation *donation, unsigned donor, struct task_stack *stack)
{
    size_t spare = task_stack_size(stack) / 2, given = 0;
    while (given < spare && donation_is_wanted(donation, donor)) {
        int receiver = idle_tree_claim(donation->idle, donor);
        if (receiver == NO_WORKER)
            break;
        size_t count = min_size(spare - given, DONATION_BATCH);
        give_batch(donation, donor, (unsigned)receiver, stack, count);
        given += count;
    }
    return given;
}

/* Registers a worker as idle. True if it was the last busy one, which ends the phase. */
static bool go_idle(struct donation *donation, unsigned worker)
{
    /* Relaxed: the releases in idle_tree_enter() publish it, so no post() can come before it. */
    atomic_store_explicit(&donation->mailboxes[worker]->state, MAILBOX_EMPTY, memory_order_relaxed);
    return idle_tree_enter(donation->idle, worker);
}

static enum mailbox_state wait_for_post(struct donation *donation, unsigned worker,
                                        uint64_t since_ns)
{
    struct mailbox *mailbox = donation->mailboxes[worker];
    for (bool has_advertised = false;;) {
        /* Acquire: pairs with the release in post(). */
        unsigned state = atomic_load_explicit(&mailbox->state, memory_order_acquire);
        if (state == MAILBOX_FULL || state == MAILBOX_CLOSED)
            return state;
        if (state == MAILBOX_SLEEPING) {
            futex_wait(&mailbox->state, MAILBOX_SLEEPING);
        } else if (now_ns() - since_ns <
                   (has_advertised ? SPIN_BEFORE_SLEEP_NS : SPIN_BEFORE_ADVERTISING_NS)) {
            cpu_relax();
        } else if (!has_advertised) {
            idle_tree_advertise(donation->idle, worker);
            has_advertised = true;
        } else {
            /* Relaxed: races the exchange in post(), which sees it or makes it fail. */
            atomic_compare_exchange_strong_explicit(&mailbox->state, &state, MAILBOX_SLEEPING,
                                                    memory_order_relaxed, memory_order_relaxed);
        }
    }
}

/*
 * Tells up to four workers that the phase is over. Waking a thread takes microseconds, so the
 * wake-ups fan out in a tree, whose root is the last worker that went idle.
 */
static void broadcast_termination(struct donation *donation, unsigned worker, unsigned root)
{
    enum { FAN_OUT = 4 };
    unsigned size = donation->pool->size, rank = (worker + size - root) % size;
    for (unsigned child = FAN_OUT * rank + 1; child <= FAN_OUT * (rank + 1) && child < size;
         child++) {
        struct mailbox *mailbox = donation->mailboxes[(root + child) % size];
        mailbox->sender = root;
        post(mailbox, MAILBOX_CLOSED);
    }
}

bool donation_await(struct donation *donation, unsigned worker, struct task_stack *stack,
                    struct work_stats *stats)
{
    uint64_t start = now_ns();
    struct mailbox *mailbox = donation->mailboxes[worker];
    bool is_last = go_idle(donation, worker);
    bool has_batch = !is_last && wait_for_post(donation, worker, start) == MAILBOX_FULL;
    if (!has_batch)
        broadcast_termination(donation, worker, is_last ? worker : mailbox->sender);
    stats->termination_attempts++;
    stats->termination_ns += now_ns() - start;
    stack->top = stack->bottom = stack->memory;
    if (!has_batch)
        return false;

    memcpy(stack->top, mailbox->tasks, mailbox->count * sizeof *stack->top);
    stack->top += mailbox->count;
    const struct pool_worker *workers = donation->pool->workers;
    stats->steal_attempts++;
    stats->steals++;
    stats->remote_steals += workers[mailbox->sender].place->node != workers[worker].place->node;
    return true;
}

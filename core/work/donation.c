/* Private task stacks, and the mailboxes through which busy workers donate tasks to idle ones. */
#include "work/donation.h"

#include "platform/clock.h"
#include "platform/futex.h"

#include <stdlib.h>
#include <string.h>

/* An idle worker spins for this long before it sleeps: about the cost of sleeping and waking. */
#define SPIN_BEFORE_SLEEP_NS 50000

enum { FIRST_STACK_TASKS = 8192 };
_Static_assert(FIRST_STACK_TASKS - TASK_STACK_ROOM >= DONATION_BATCH, "a new stack has room");

enum mailbox_state { MAILBOX_EMPTY, MAILBOX_SLEEPING, MAILBOX_FULL, MAILBOX_CLOSED };

struct mailbox {
    atomic_uint state;
    unsigned sender; /* the donor of a batch, or the worker that ended the phase */
    size_t count;
    struct task tasks[DONATION_BATCH];
};

bool task_stack_init(struct task_stack *stack)
{
    size_t capacity = FIRST_STACK_TASKS;
    struct task *memory = malloc(capacity * sizeof *memory);
    if (memory)
        *stack = (struct task_stack){memory, memory, memory + capacity, memory, false};
    return memory != NULL;
}

void task_stack_release(struct task_stack *stack)
{
    free(stack->memory);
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
        struct task *grown = reallocarray(stack->memory, capacity, sizeof *grown);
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

static uint64_t bit_of(unsigned worker)
{
    return UINT64_C(1) << (worker % 64);
}

struct donation *donation_create(const struct pool *pool)
{
    struct donation *donation = memory_allocate_aligned(sizeof *donation);
    if (!donation || !(donation->mailboxes = calloc(pool->size, sizeof(struct mailbox *)))) {
        free(donation);
        return NULL;
    }
    donation->pool = pool;
    for (unsigned worker = 0; worker < pool->size; worker++) {
        donation->node_members[pool->workers[worker].node_index][worker / 64] |= bit_of(worker);
        donation->mailboxes[worker] = pool_map_local(pool, worker, sizeof(struct mailbox));
        if (!donation->mailboxes[worker]) {
            donation_destroy(donation);
            return NULL;
        }
    }
    return donation;
}

void donation_destroy(struct donation *donation)
{
    if (!donation)
        return;
    for (unsigned worker = 0; worker < donation->pool->size; worker++)
        memory_unmap(donation->mailboxes[worker], sizeof(struct mailbox));
    free(donation->mailboxes);
    free(donation);
}

size_t donation_memory_bytes(const struct donation *donation)
{
    return sizeof *donation + donation->pool->size * sizeof(struct mailbox);
}

void donation_reset(struct donation *donation)
{
    atomic_init(&donation->idle_count, 0);
    for (size_t i = 0; i < COUNT_OF(donation->idle); i++)
        atomic_init(&donation->idle[i].bits, 0);
}

/*
 * Claims one idle worker from the bitmap `members`, or any if that is NULL. Returns -1 if there is
 * none. Each donor starts at its own worker number, so that donors seldom race for one worker.
 */
static int claim_idle(struct donation *donation, unsigned donor, const uint64_t *members)
{
    unsigned words = (unsigned)divide_up(donation->pool->size, 64);
    for (unsigned step = 0; step < words; step++) {
        unsigned word = (donor / 64 + step) % words;
        _Atomic uint64_t *bits = &donation->idle[word].bits;
        uint64_t mask = members ? members[word] : UINT64_MAX;
        /* Relaxed, with no partner: a hint, which the claim below confirms. */
        for (uint64_t idle = atomic_load_explicit(bits, memory_order_relaxed) & mask; idle;) {
            uint64_t later = idle & ~(bit_of(donor) - 1);
            unsigned worker = word * 64 + (unsigned)__builtin_ctzl(later ? later : idle);
            /* Acquire: pairs with the release in go_idle(); the mailbox is ours to fill. */
            idle = atomic_fetch_and_explicit(bits, ~bit_of(worker), memory_order_acquire) & mask;
            if (idle & bit_of(worker))
                return (int)worker;
        }
    }
    return -1;
}

static void post(struct mailbox *mailbox, enum mailbox_state state)
{
    /* Release: pairs with the acquire in wait_for_post(). It publishes the batch, and every copy
     * that the batch's tasks point into. */
    if (atomic_exchange_explicit(&mailbox->state, state, memory_order_release) == MAILBOX_SLEEPING)
        futex_wake_all(&mailbox->state);
}

/* Donates one batch, to a worker on the donor's node if possible. Returns its size. */
static size_t give_batch(struct donation *donation, unsigned donor, struct task_stack *stack)
{
    size_t count = min_size(task_stack_size(stack) / 2, DONATION_BATCH);
    if (count == 0)
        return 0;
    unsigned node = donation->pool->workers[donor].node_index;
    int receiver = claim_idle(donation, donor, donation->node_members[node]);
    if (receiver < 0 && (receiver = claim_idle(donation, donor, NULL)) < 0)
        return 0;
    /* Relaxed, with the increments in go_idle(): program order puts it before our own next one, and
     * post() before the receiver's. */
    atomic_fetch_sub_explicit(&donation->idle_count, 1, memory_order_relaxed);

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
    return count;
}

size_t donation_give(struct donation *donation, unsigned donor, struct task_stack *stack)
{
    size_t total = 0;
    for (size_t given = 1; given > 0 && donation_is_wanted(donation); total += given)
        given = give_batch(donation, donor, stack);
    return total;
}

/* Registers a worker as idle. True if it was the last busy one, which ends the phase. */
static bool go_idle(struct donation *donation, unsigned worker)
{
    /* Relaxed: both releases below publish it, so that no post() can come before it. */
    atomic_store_explicit(&donation->mailboxes[worker]->state, MAILBOX_EMPTY, memory_order_relaxed);
    /* Acq_rel: pairs with other workers' increments, so that the last one sees every mailbox reset,
     * and with the acquire in donation_is_alone(). */
    unsigned idle = atomic_fetch_add_explicit(&donation->idle_count, 1, memory_order_acq_rel) + 1;
    if (idle == donation->pool->size)
        return true;
    /* Release: pairs with the acquire in claim_idle(). */
    atomic_fetch_or_explicit(&donation->idle[worker / 64].bits, bit_of(worker),
                             memory_order_release);
    return false;
}

static enum mailbox_state wait_for_post(struct mailbox *mailbox, uint64_t since_ns)
{
    for (;;) {
        /* Acquire: pairs with the release in post(). */
        unsigned state = atomic_load_explicit(&mailbox->state, memory_order_acquire);
        if (state == MAILBOX_FULL || state == MAILBOX_CLOSED)
            return state;
        if (state == MAILBOX_SLEEPING)
            futex_wait(&mailbox->state, MAILBOX_SLEEPING);
        else if (now_ns() - since_ns < SPIN_BEFORE_SLEEP_NS)
            cpu_relax();
        else /* Relaxed: races the exchange in post(), which sees it or makes it fail. */
            atomic_compare_exchange_strong_explicit(&mailbox->state, &state, MAILBOX_SLEEPING,
                                                    memory_order_relaxed, memory_order_relaxed);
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
    bool has_batch = !is_last && wait_for_post(mailbox, start) == MAILBOX_FULL;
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

/*
 * G1's work-stealing deque, on a fixed ring (ABP: Arora, Blumofe and Plaxton, SPAA 1998). The owner
 * pushes and pops at `bottom`; thieves steal from `top`.
 *
 * Invariant: every task is taken exactly once, and its taker sees all that the pusher wrote before
 * the push. For that, every store to `bottom` is at least a release, and a thief's load of it at
 * least an acquire.
 */
#pragma once

#include "platform/basics.h"

#include <stdatomic.h>

enum { G1_DEQUE_CELLS = 1 << 17 };

struct deque {
    CACHE_ALIGNED atomic_uint bottom;
    unsigned known_top; /* the owner's cached copy of `top`, which may lag behind */
    /* ABP's "age": `top` in the low half, and a tag in the high half. The tag changes whenever
     * `top` could repeat, so that a slow thief's CAS fails (the ABA problem). */
    CACHE_ALIGNED _Atomic uint64_t age;
    CACHE_ALIGNED unsigned mask;
    CACHE_ALIGNED _Atomic(void *) cells[];
};

/* `cells` is a power of two, at least 4. Two of them stay unused. */
static inline size_t deque_bytes(size_t cells)
{
    return sizeof(struct deque) + cells * sizeof(void *);
}

static inline unsigned age_top(uint64_t age)
{
    return (unsigned)age;
}

static inline uint64_t age_retagged(uint64_t age, unsigned top)
{
    return ((age >> 32) + 1) << 32 | top;
}

/*
 * The number of tasks from `top` to `bottom`. When a pop and a steal race for the last task,
 * `bottom` is briefly one below `top`, which counts as empty.
 */
static inline unsigned deque_span(const struct deque *deque, unsigned bottom, unsigned top)
{
    unsigned span = (bottom - top) & deque->mask;
    return span == deque->mask ? 0 : span;
}

/* The size, for any thread. Relaxed, with no partner: a hint, which a pop or steal confirms. */
static inline unsigned deque_size_hint(const struct deque *deque)
{
    return deque_span(deque, atomic_load_explicit(&deque->bottom, memory_order_relaxed),
                      age_top(atomic_load_explicit(&deque->age, memory_order_relaxed)));
}

/* False if the ring is full. */
static inline bool deque_push_owner(struct deque *deque, void *task)
{
    /* Relaxed: only the owner writes `bottom`. */
    unsigned bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    if (unlikely(deque_span(deque, bottom, deque->known_top) >= deque->mask - 1)) {
        /* Acquire: pairs with the CAS in deque_steal(), so thieves have read the cells we reuse. */
        deque->known_top = age_top(atomic_load_explicit(&deque->age, memory_order_acquire));
        if (deque_span(deque, bottom, deque->known_top) >= deque->mask - 1)
            return false;
    }
    /* Relaxed: the release of `bottom` publishes it, to the load in deque_steal(). */
    atomic_store_explicit(&deque->cells[bottom], task, memory_order_relaxed);
    atomic_store_explicit(&deque->bottom, (bottom + 1) & deque->mask, memory_order_release);
    return true;
}

/* Races thieves for the last task. True if the owner won. The deque is empty either way. */
bool deque_win_last_owner(struct deque *deque, unsigned bottom, uint64_t age);

/* Pops the newest task, or returns NULL if no more than `keep` are left. */
static inline void *deque_pop_owner(struct deque *deque, unsigned keep)
{
    if (deque_size_hint(deque) <= keep)
        return NULL;
    /* Relaxed, here and for the cell: only the owner writes them. */
    unsigned bottom =
        (atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1) & deque->mask;
    void *task = atomic_load_explicit(&deque->cells[bottom], memory_order_relaxed);
    /* Seq_cst: pairs with the two loads in deque_steal(), so a thief sees our claim or we see the
     * thief's. This store-load fence is what G1 pays on every pop. */
    atomic_store_explicit(&deque->bottom, bottom, memory_order_seq_cst);
    uint64_t age = atomic_load_explicit(&deque->age, memory_order_seq_cst);
    if (likely(deque_span(deque, bottom, age_top(age)) > 0))
        return task;
    return deque_win_last_owner(deque, bottom, age) ? task : NULL;
}

/* Steals the oldest task. NULL if there is none, or if another thread won the race. */
void *deque_steal(struct deque *deque);

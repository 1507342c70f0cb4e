/* One worker of the tuned engine, and its tasks. tuned.c tells the whole story. */
#pragma once

#include "engine/engine.h"
#include "engine/tuned/bodies.h"
#include "work/donation.h"

/* Each can be switched off, to measure what it is worth. */
enum optimisation {
    OPT_FIFO,
    OPT_SEQUENTIAL,
    OPT_CLUSTERS,
    OPT_WIDE,
    OPT_HOT_LOOP,
    OPT_SOLO,
    OPT_STREAMING,
};

enum {
    FIFO_CELLS = 32,
    POLL_BYTES = 4096, /* a worker looks for idle ones after copying so much, */
    POLL_TASKS = 256,  /* or after its stack has sunk so far */
    SCAN_CHUNK = 128,  /* an object with more slots is scanned in pieces of this many */
};

/* Each slot pushed was a word copied, so the stack need only be checked when the worker polls. */
_Static_assert(SPACE_COUNT *(POLL_BYTES / sizeof(struct slot)) + SCAN_CHUNK + 64 <= TASK_STACK_ROOM,
               "the stack has room for all that is pushed between two polls");

/*
 * A task's first word is a slot's address with these tags. Its second is that slot's target or,
 * in a range, the end of a run of slots that are still to be scanned.
 */
enum { TAG_NEEDS_CARDS = 1, TAG_RANGE = 2, TAGS = 3 };

static inline struct slot *slot_of(uintptr_t word)
{
    return (struct slot *)(word & ~(uintptr_t)TAGS);
}

static inline struct object *target_of(struct task task)
{
    return (struct object *)task.second;
}

static inline struct task range_task(uintptr_t first_slot, size_t count)
{
    return (struct task){first_slot | TAG_RANGE, (uintptr_t)(slot_of(first_slot) + count)};
}

/* Tasks whose targets are on their way from memory, in [head, tail). */
struct fifo {
    size_t head;
    size_t tail;
    size_t depth;
    struct task cells[FIFO_CELLS];
};

static inline size_t fifo_size(const struct fifo *fifo)
{
    return fifo->tail - fifo->head;
}

/* Where targets lie, from the end of the object before them, and how large they are. */
struct locality {
    uintptr_t previous_end;
    uintptr_t ahead_bytes; /* a target within so many after it is taken to be in the cache */
    bool is_clustered;     /* and so is one just behind it */
    bool is_wide;          /* objects tend to reach into a second line, or a third */

    /* Since the FIFO's tail was at `counted_from`. */
    size_t counted_from;
    size_t behind_count;
    size_t objects;
    size_t bytes;
};

struct worker {
    CACHE_ALIGNED struct task_stack stack;
    struct thread_state *state;
    struct donation *donation;
    unsigned disabled;
    bool is_alone;     /* no other worker runs, so there is no race to forward */
    bool is_streaming; /* it has copied more than its caches hold */
    uintptr_t oldest_at_last_poll;
    size_t polls_with_few;
    struct locality locality;
    struct fifo fifo;
    struct deferred_bodies bodies;
    size_t log_count;
    /* Old slots that the hot loop has pointed at survivors: at most all that a stretch reaches. */
    struct slot *slots_to_log[POLL_TASKS + FIFO_CELLS + POLL_BYTES / sizeof(struct slot)];
};

static inline bool uses(const struct worker *worker, enum optimisation optimisation)
{
    return !(worker->disabled >> optimisation & 1);
}

static inline bool is_streamed(const struct worker *worker, size_t bytes, size_t slots)
{
    return bytes >= STREAMED_OBJECT_BYTES && slots == 0 && worker->is_streaming;
}

/*
 * hot_loop.c: runs tasks until one is not for it, or it is time to poll. Returns the task that it
 * stopped at, which is no longer queued. If there is none, its first word is 0.
 */
struct task run_hot_loop(struct worker *worker);

/* slow_path.c */
void run_slow_path(struct worker *worker, struct task task);

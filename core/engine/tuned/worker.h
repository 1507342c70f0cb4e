/* A worker of the tuned engine, and the format of its tasks. tuned.c has the overview. */
#pragma once

#include "engine/engine.h"
#include "engine/tuned/bodies.h"
#include "work/donation.h"

/* `--without` switches each of these off, to measure what it is worth. */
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
    POLL_BYTES = 4096, /* poll after copying this much into one space, */
    POLL_TASKS = 256,  /* or after the stack has shrunk by this many tasks */
    SCAN_CHUNK = 128,  /* an object with more slots is scanned in pieces of this many */
    POLL_SLOTS = POLL_BYTES / sizeof(uint32_t), /* the most that POLL_BYTES hold, in any layout */
};

/*
 * Every slot pushed was also copied, so POLL_BYTES bounds the pushes between two polls, and the hot
 * loop needs no check for stack overflow. The slow path then adds a chunk, and a range for each
 * halving.
 */
_Static_assert(POLL_SLOTS *SPACE_COUNT + SCAN_CHUNK + 64 <= TASK_STACK_ROOM,
               "the stack has room for all that is pushed between two polls");

/*
 * A task's first word is a slot's address, with these tags, and its second is the slot's target.
 * With TAG_RANGE, the two words are instead the start and end of a range of slots to scan.
 * TAG_NEEDS_CARDS says that the slot is in an old region. Even a 4-byte slot has two bits free.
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

static ALWAYS_INLINE struct task range_task(struct layout layout, uintptr_t first_slot,
                                            size_t count)
{
    return (struct task){first_slot | TAG_RANGE,
                         (uintptr_t)slot_at(layout, slot_of(first_slot), count)};
}

/* The prefetch FIFO: the tasks in [head, tail) wait while their targets are fetched. */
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

/* Where recent targets lay relative to the previous source object, and how large they were. */
struct locality {
    uintptr_t previous_end; /* the end of the last object copied, at its source */
    uintptr_t ahead_bytes;  /* a target this close after it is assumed to be cached */
    size_t last_word;       /* the offset of an average object's last word */
    bool is_clustered;      /* so is a target just before it */
    bool is_wide;           /* objects tend to reach into a second line, or a third */

    /* Counts since the FIFO's tail was at `counted_from`. */
    size_t counted_from;
    size_t behind_count;
    size_t objects;
    size_t bytes;
};

struct worker {
    CACHE_ALIGNED struct task_stack stack;
    struct thread_state *state;
    struct donation *donation;
    unsigned disabled; /* a bit for each enum optimisation that is off */
    bool is_alone;     /* no other worker runs, so there is no race to forward */
    bool is_streaming; /* it has copied more than its caches hold */
    uintptr_t oldest_at_last_poll;
    size_t polls_with_few;
    struct locality locality;
    struct fifo fifo;
    struct deferred_bodies bodies;
    size_t log_count;
    /* Old-to-young slots whose cards the next poll logs. Sized for one run of the hot loop. */
    struct slot *slots_to_log[POLL_TASKS + FIFO_CELLS + POLL_SLOTS];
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
 * hot_loop.c: runs tasks until one needs the slow path, or it is time to poll. Returns that task,
 * which is no longer queued, or a task whose first word is 0.
 */
struct task run_hot_loop(struct worker *worker);

/* slow_path.c: runs one task of any kind. */
void run_slow_path(struct worker *worker, struct task task);

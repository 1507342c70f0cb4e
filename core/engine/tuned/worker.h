/* A worker of the tuned engine. tuned.c has the overview. */
#pragma once

#include "engine/engine.h"
#include "engine/tuned/bodies.h"
#include "engine/tuned/lanes.h"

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

/* The heap is prefetched in aligned blocks. A worker remembers its latest, an L2 cache's worth. */
enum { BLOCK_BYTES = 512, RECENT_BLOCKS = 1024 };

struct worker {
    struct task_stack stack; /* the tasks that no lane has; donations come from here */
    struct thread_state *state;
    struct donation *donation;
    unsigned disabled; /* a bit for each enum optimisation that is off */

    /* Chosen at each poll. */
    bool is_alone;  /* no other worker runs, so there is no race to forward */
    bool is_sparse; /* neighbours are seldom wanted together, so only targets are prefetched */
    size_t streamed_bytes; /* primitive arrays this large get non-temporal stores */
    uint64_t poll_at_object;
    size_t split_depth; /* a waiting lane with this many tasks starts an idle one */

    size_t turns;           /* lane switches since the last poll, one for each wait */
    uintptr_t previous_end; /* the end of the last object copied, at its source */
    uintptr_t oldest_at_last_poll;
    size_t polls_with_few;
    uint32_t recent_blocks[RECENT_BLOCKS]; /* a direct-mapped cache of block numbers */
    struct deferred_bodies bodies;
    size_t log_count;
    /* Old-to-young slots whose cards are yet to be logged. Between polls, there is room for one
     * for each copy, and for as many whose targets were forwarded already. */
    struct slot *slots_to_log[2 * POLL_OBJECTS];
    struct lanes lanes;
};

static inline bool uses(const struct worker *worker, enum optimisation optimisation)
{
    return !(worker->disabled >> optimisation & 1);
}

static inline bool is_streamed(const struct worker *worker, size_t bytes, size_t slots)
{
    return bytes >= worker->streamed_bytes && slots == 0;
}

/* Why the hot loop returned. */
enum stop {
    STOP_TO_WAIT,   /* the running lane waits for memory, and has reached `split_depth` */
    STOP_SLOW_TASK, /* it is empty, or too deep, or its top task needs the slow path, or a poll is
                       due */
};

/* hot_loop.c: lets the busy lanes take turns. */
enum stop run_hot_loop(struct worker *worker);

/* slow_path.c: runs the running lane's top task, of any kind. */
void run_slow_path(struct worker *worker);

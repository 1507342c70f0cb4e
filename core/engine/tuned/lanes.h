/*
 * A lane is one of several depth-first traversals that a single worker interleaves, like
 * coroutines. A lane that is about to miss the cache prefetches, and yields to the next, so their
 * misses overlap. Each has its own task stack and its own copy buffers, so children land beside
 * their parents, as if the traversals had run one after another.
 *
 * A lane is busy if it has tasks, and otherwise idle. `stack` is always the worker's main stack,
 * from which lanes are refilled and work is donated.
 */
#pragma once

#include "engine/lab.h"
#include "engine/tuned/bodies.h"
#include "engine/tuned/task.h"

enum {
    LANES = 16,
    POLL_OBJECTS = 512, /* objects copied between checks for idle workers (tuned.c) */
    LANE_DEPTH = 256,   /* a deeper lane moves its older tasks to the worker's stack */
    /* A stack's capacity covers what can be pushed before its depth is next checked: one chunk
     * of an array and up to 32 ranges for its rest (slow_path.c), a task for each object until
     * the poll, and the slots of one small object. */
    LANE_CELLS = LANE_DEPTH + SCAN_CHUNK + 32 + POLL_OBJECTS + SMALL_OBJECT_SLOTS + 1,
};

/*
 * A lane's tasks are in [bottom, top), oldest first. Below them lies a sentinel, a range task of no
 * slots (task.h). The hot loop leaves every range task to the slow path, so it needs no test for an
 * empty stack.
 */
struct lane {
    _Alignas(64) struct task *top;
    struct task *bottom;
    struct task *cells;
    struct lab labs[SPACE_COUNT];
    size_t blocks_in_order; /* consecutive heap blocks that it entered in address order */
};

struct lanes {
    struct lane all[LANES]; /* the busy ones first */
    struct lane *busy_end;
    struct lane *running;
    struct task cells[LANES][1 + LANE_CELLS];
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_BUSY_LANE(each, lanes) \
    for (struct lane *each = (lanes)->all; (each) < (lanes)->busy_end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t lane_depth(const struct lane *lane)
{
    return (size_t)(lane->top - lane->bottom);
}

static inline bool is_too_deep(const struct lane *lane, const struct task *top)
{
    return top > lane->cells + LANE_DEPTH;
}

static inline size_t busy_lanes(const struct lanes *lanes)
{
    return (size_t)(lanes->busy_end - lanes->all);
}

static inline struct lane *next_lane(struct lanes *lanes, struct lane *lane)
{
    return lane + 1 == lanes->busy_end ? lanes->all : lane + 1;
}

void lanes_init(struct lanes *lanes);

/* Starts an idle lane, on tasks from `stack` or else on the older half of the running lane's. */
void start_lane(struct lanes *lanes, struct task_stack *stack);

/* Refills the running lane, which is empty, from `stack`. If that has no task, it becomes idle. */
void refill_lane(struct lanes *lanes, struct task_stack *stack);

/* Moves all tasks of the running lane to `stack`, and makes it idle. */
void stop_lane(struct lanes *lanes, struct task_stack *stack);

/* Moves a lane's older tasks to `stack`, if it is too deep. */
void make_room_in_lane(struct lane *lane, struct task_stack *stack);

/* Moves the older half of each lane's tasks to `stack`, rounding up. */
void release_older_tasks(struct lanes *lanes, struct task_stack *stack);

/*
 * Gives the running lane a new buffer with room for `bytes`. False if none can be had, or if too
 * much of the old one would be wasted.
 */
bool refill_lane_lab(struct lanes *lanes, struct labs *labs, enum space space, unsigned partition,
                     size_t bytes);

/* At the end of the pause: turns the unused tails of the lanes' buffers into fillers. */
void retire_lane_labs(struct lanes *lanes, struct labs *labs);

/*
 * A lane is one of the depth-first traversals that a worker interleaves, with its own small task
 * stack and copy buffers (lanes.h). This file moves tasks between the lanes and the worker's main
 * stack, and cuts the lanes' buffers from the worker's PLABs. hot_loop.c runs the lanes.
 */
#include "engine/tuned/lanes.h"

#include "platform/streaming.h"

enum {
    /* The most tasks that a lane takes at once. Adjacent roots thus share a lane, and their
     * targets are copied side by side. */
    TASKS_PER_FILL = 32,
    /* A lane's buffer is the worker's allocated bytes so far, divided by this. All lanes
     * together then hold 1/32 of those bytes, which bounds what they leave unused when the pause
     * ends. */
    LAB_FRACTION = 32 * LANES,
    /* A buffer is replaced only once less than 1/TAIL_FRACTION of it is free. */
    TAIL_FRACTION = 16,
    LEAST_LAB_BYTES = 1024,
    LARGEST_LAB_BYTES = 32768,
    LAB_PREFETCH_BYTES = 256,
};

/* Also writes the sentinel below the oldest task, which stops the hot loop on an empty stack. */
static void set_bottom(struct lane *lane, struct task *bottom)
{
    lane->bottom = bottom;
    bottom[-1] = range_task(0, 0);
}

static void set_tasks(struct lane *lane, const struct task *tasks, size_t count)
{
    memmove(lane->cells, tasks, count * sizeof *tasks);
    set_bottom(lane, lane->cells);
    lane->top = lane->cells + count;
}

void lanes_init(struct lanes *lanes)
{
    for (size_t i = 0; i < LANES; i++) {
        struct task *cells = &lanes->cells[i][1];
        lanes->all[i] = (struct lane){.top = cells, .bottom = cells, .cells = cells};
    }
    lanes->busy_end = lanes->running = lanes->all;
}

/* Moves the newest tasks of the worker's stack to an empty lane, leaving some for other lanes. */
static void take_tasks(struct lane *lane, struct task_stack *stack)
{
    size_t count = min_size(divide_up(task_stack_size(stack), LANES), TASKS_PER_FILL);
    stack->top -= count;
    set_tasks(lane, stack->top, count);
}

void start_lane(struct lanes *lanes, struct task_stack *stack)
{
    struct lane *idle = lanes->busy_end++, *running = lanes->running;
    if (task_stack_size(stack) > 0) {
        take_tasks(idle, stack);
        return;
    }
    size_t count = min_size(lane_depth(running) / 2, LANE_DEPTH);
    set_tasks(idle, running->bottom, count);
    set_bottom(running, running->bottom + count);
}

/* Moves a lane's oldest `count` tasks to the worker's stack. */
static void move_to_stack(struct lane *lane, struct task_stack *stack, size_t count)
{
    for (size_t part; count > 0; count -= part) {
        part = min_size(count, TASK_STACK_ROOM);
        task_stack_make_room(stack);
        memcpy(stack->top, lane->bottom, part * sizeof *stack->top);
        stack->top += part;
        set_bottom(lane, lane->bottom + part);
    }
}

/* Swaps the lane with the last busy one, so that the busy lanes stay a prefix of the array. */
static void make_idle(struct lanes *lanes, struct lane *lane)
{
    struct lane idle = *lane;
    *lane = *--lanes->busy_end;
    *lanes->busy_end = idle;
    if (lanes->running >= lanes->busy_end)
        lanes->running = lanes->all;
}

void refill_lane(struct lanes *lanes, struct task_stack *stack)
{
    if (task_stack_size(stack) > 0)
        take_tasks(lanes->running, stack);
    else
        make_idle(lanes, lanes->running);
}

void stop_lane(struct lanes *lanes, struct task_stack *stack)
{
    move_to_stack(lanes->running, stack, lane_depth(lanes->running));
    make_idle(lanes, lanes->running);
}

void make_room_in_lane(struct lane *lane, struct task_stack *stack)
{
    if (likely(!is_too_deep(lane, lane->top)))
        return;
    size_t kept = min_size(lane_depth(lane), LANE_DEPTH * 3 / 4);
    move_to_stack(lane, stack, lane_depth(lane) - kept);
    set_tasks(lane, lane->bottom, kept);
}

void release_older_tasks(struct lanes *lanes, struct task_stack *stack)
{
    for (size_t i = busy_lanes(lanes); i-- > 0;) {
        struct lane *lane = &lanes->all[i];
        move_to_stack(lane, stack, divide_up(lane_depth(lane), 2));
        if (lane_depth(lane) == 0)
            make_idle(lanes, lane);
    }
}

bool refill_lane_lab(struct lanes *lanes, struct labs *labs, enum space space, unsigned partition,
                     size_t bytes)
{
    size_t share = round_up(lab_taken_bytes(&labs->stats[space]) / LAB_FRACTION, LINE_BYTES);
    size_t desired = min_size(max_size(share, LEAST_LAB_BYTES), LARGEST_LAB_BYTES);
    struct lab *lab = &lanes->running->labs[space];
    if (lab_has_room(lab, desired / TAIL_FRACTION) ||
        !labs_carve(labs, space, partition, lab, bytes, labs_fit_size(labs, desired, bytes)))
        return false;
    for (size_t at = 0; at < LAB_PREFETCH_BYTES; at += LINE_BYTES)
        __builtin_prefetch(lab->top + at, 1);
    return true;
}

void retire_lane_labs(struct lanes *lanes, struct labs *labs)
{
    for (struct lane *lane = lanes->all; lane < lanes->all + LANES; lane++)
        for (enum space space = 0; space < SPACE_COUNT; space++)
            labs_retire_carved(labs, space, &lane->labs[space]);
}

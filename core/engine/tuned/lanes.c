/* Keeping the lanes supplied with work and with buffers. hot_loop.c runs them. */
#include "engine/tuned/lanes.h"

#include "platform/streaming.h"

enum {
    TASKS_PER_FILL =
        32, /* neighbouring roots go to one lane, so that their copies are neighbours */
    /* A lane's buffer is this fraction of what the worker has taken, so that the lanes' last
     * buffers leave 2% unused at most. */
    LAB_FRACTION = 32 * LANES,
    TAIL_FRACTION = 16, /* a buffer is kept while this fraction of it is free */
    LEAST_LAB_BYTES = 1024,
    LARGEST_LAB_BYTES = 32768,
    LAB_PREFETCH_BYTES = 256,
};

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

/* Fills an empty lane with its share of the newest tasks. */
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

/* The last busy lane takes its place. */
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

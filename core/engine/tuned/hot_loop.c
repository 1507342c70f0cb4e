/*
 * The tuned engine's hot loop. Read it from run_turns() upwards.
 *
 * The heap is prefetched in aligned blocks of 512 bytes, and a block is recent if the worker has
 * lately prefetched it. A lane (lanes.h) copies depth first for as long as its targets lie in
 * recent blocks. At the first that does not, it prefetches that block and yields to the next lane.
 * One such run of a lane is a turn.
 *
 * The loop handles the common case: a small object, or a large primitive one whose copy is
 * deferred, that fits its buffer. It returns for anything else, so it makes no calls and its state
 * stays in registers.
 */
#include "engine/tuned/worker.h"

#include "engine/self_forwarding.h"
#include "platform/streaming.h"

enum {
    COPY_PREFETCH_BYTES = 256,
    SPARSE_PREFETCH_BYTES = 32,
    /* After this many blocks in address order, a lane relies on the hardware prefetcher. */
    STREAM_BLOCKS = 2,
};

/* The loop's state, copied out of the worker so that the compiler can keep it in registers. */
struct loop {
    struct layout layout;
    struct worker *worker;
    struct thread_state *state;
    const struct object_class *classes;
    uintptr_t summaries; /* the summary table, biased so that address >> region_shift indexes it */
    unsigned region_shift;
    struct lane *lane;
    struct task *top; /* that lane's */
    /* Two counters, so that one addition updates both: copied objects in the low half, and
     * scanned slots in the high. The low half is biased to reach the bit MUST_STOP when a poll
     * or an injected failure is due. That bit is also set when the lane's stack is too deep. */
    uint64_t counts;
};
#define MUST_STOP (UINT32_C(1) << 31)

enum outcome {
    DONE,
    GO_ON, /* the task is now that of the copy's first slot: run it next */
    STOP,  /* the task has not run, and needs the slow path */
};

static ALWAYS_INLINE const struct region_summary *summary_at(const struct loop *loop,
                                                             const struct object *object)
{
    size_t index = (uintptr_t)object >> loop->region_shift;
    return (const void *)(loop->summaries + index * sizeof(struct region_summary));
}

/*
 * If a slot points into the collection set, fills in its task and returns true. A slot into another
 * tracked region is pushed as a range of one, for the slow path. `slots` is the tagged address of
 * the copy's first slot.
 */
static ALWAYS_INLINE bool scan_slot(struct loop *loop, const struct slot *originals,
                                    uintptr_t slots, size_t index, struct task *task)
{
    /* Read the original, because the stores to the copy may still be in flight. */
    const struct slot *original = slot_at(loop->layout, originals, index);
    if (slot_is_null(loop->layout, original))
        return false;
    struct object *target = slot_load_not_null(loop->layout, original);
    const struct region_summary *region = summary_at(loop, target);
    uintptr_t slot = slots + index * slot_bytes(loop->layout);
    if (likely(region->role == ROLE_EVACUATED)) {
        *task = (struct task){slot, (uintptr_t)target};
        return true;
    }
    if (unlikely(region->tracked))
        *loop->top++ = range_task(slot, 1);
    return false;
}

static ALWAYS_INLINE void push_slot(struct loop *loop, const struct slot *originals,
                                    uintptr_t slots, size_t index)
{
    struct task task;
    if (scan_slot(loop, originals, slots, index, &task))
        *loop->top++ = task;
}

/* Scans a copy's slots, last to first. The first one's task is returned instead of pushed. */
static ALWAYS_INLINE enum outcome scan_slots(struct loop *loop, const struct slot *originals,
                                             uintptr_t slots, size_t count, struct task *first)
{
    if (count > 1) {
        if (unlikely(count > 2)) {
            for (size_t index = count - 1; index > 1; index--)
                push_slot(loop, originals, slots, index);
            if (unlikely(is_too_deep(loop->lane, loop->top)))
                loop->counts |= MUST_STOP;
        }
        push_slot(loop, originals, slots, 1);
    }
    return count > 0 && scan_slot(loop, originals, slots, 0, first) ? GO_ON : DONE;
}

/* Updates a slot. Logging a card needs a call, so old-to-young slots wait until the loop returns.
 */
static ALWAYS_INLINE void point_slot(struct loop *loop, struct task task, struct object *copy,
                                     bool is_young)
{
    slot_store_not_null(loop->layout, slot_of(task.first), copy);
    if (is_young && unlikely(task.first & TAG_NEEDS_CARDS)) {
        ASSERT(loop->worker->log_count < COUNT_OF(loop->worker->slots_to_log));
        loop->worker->slots_to_log[loop->worker->log_count++] = slot_of(task.first);
    }
}

/*
 * Updates a slot whose target is forwarded already. That copies nothing, and so brings the next
 * poll no nearer: `slots_to_log` needs its own check for room.
 */
static ALWAYS_INLINE enum outcome follow(struct loop *loop, struct task task, uint64_t forwarding)
{
    if (unlikely(loop->worker->log_count >= POLL_OBJECTS))
        return STOP;
    point_slot(loop, task, forwardee(forwarding), forwarding & MARK_COPY_IS_YOUNG);
    return DONE;
}

/* An object to copy. It was not forwarded when `mark` was read. */
struct source {
    struct object *object;
    uint64_t mark;
    size_t bytes;
    size_t slots;
    size_t slots_offset;
    bool is_streamed;
};

/*
 * The buffer's top and the source's index are loaded before any store. Many hosts disable
 * speculative store bypass, and there a load has to wait until the address of every earlier store
 * is known.
 */
static ALWAYS_INLINE enum outcome copy_to(struct loop *loop, struct task *task,
                                          struct source source, enum space space, bool alone)
{
    struct thread_state *state = loop->state;
    struct lab *lab = source.is_streamed ? lab_for(&state->labs, space, state->partition)
                                         : &loop->lane->labs[space];
    struct object *copy = (void *)lab->top;
    uint32_t source_index = summary_at(loop, source.object)->index;
    if (unlikely((uintptr_t)copy + source.bytes > (uintptr_t)lab->end || loop->counts & MUST_STOP))
        return STOP;
    /* Bump the buffer only after winning the race, so that a loser has nothing to undo. */
    uint64_t forwarding = forwarding_to(copy, space);
    if (alone)
        object_set_mark(source.object, forwarding);
    else if (unlikely(!try_forward(source.object, &source.mark, forwarding)))
        return follow(loop, *task, source.mark);

    lab->top = (char *)copy + source.bytes;
    loop->worker->previous_end = (uintptr_t)source.object + source.bytes;
    loop->counts += (source.slots << 32) + 1;
    point_slot(loop, *task, copy, space == SPACE_SURVIVOR);
    uint64_t mark = count_copy(state, (struct allocation){copy, space}, source.bytes, source.mark,
                               source_index);
    if (source.is_streamed) {
        add_to_batch(&loop->worker->bodies,
                     (struct body){(char *)copy, (char *)source.object, source.bytes, mark});
        return DONE;
    }
    __builtin_prefetch((char *)copy + COPY_PREFETCH_BYTES, 1);

    object_set_mark(copy, mark);
    copy_small_body(loop->layout, copy, source.object, source.bytes);
    uintptr_t slots =
        (uintptr_t)copy + source.slots_offset + (space == SPACE_OLD ? TAG_NEEDS_CARDS : 0);
    return scan_slots(loop, (void *)((char *)source.object + source.slots_offset), slots,
                      source.slots, task);
}

static ALWAYS_INLINE enum outcome copy_object(struct loop *loop, struct task *task,
                                              struct source source, bool alone)
{
    if (likely(summary_at(loop, source.object)->young) &&
        likely(mark_age(source.mark) < loop->state->labs.tenuring_threshold))
        return copy_to(loop, task, source, SPACE_SURVIVOR, alone);
    return copy_to(loop, task, source, SPACE_OLD, alone);
}

static ALWAYS_INLINE enum outcome evacuate(struct loop *loop, struct task *task, bool alone)
{
    struct object *object = target_of(*task);
    ASSERT(summary_at(loop, object)->role == ROLE_EVACUATED);
    ASSERT(object == slot_load(loop->layout, slot_of(task->first)));
    ASSERT(loop->top + SMALL_OBJECT_SLOTS <= loop->lane->cells + LANE_CELLS);
    uint64_t mark = object_mark(object);
    if (mark_is_forwarded(mark))
        return follow(loop, *task, forwarding_in(object, mark));
    const struct object_class *class = &loop->classes[class_index_with(loop->layout, object, mark)];
    if (unlikely(class->is_weak))
        return STOP;
    /* A fixed part of the size that takes_two_moves() accepts is larger than an array's header.
     * So the object is an instance, and its length need not be read. */
    struct source source = {object,
                            mark,
                            class->fixed_bytes,
                            class->fixed_slots,
                            first_slot_offset(loop->layout, false),
                            false};
    if (likely(takes_two_moves(loop->layout, source.bytes)))
        return copy_object(loop, task, source, alone);
    if (is_pinned(loop->state, object, class))
        return STOP;
    uint32_t length = object_length(loop->layout, class, object);
    source.bytes = class_bytes(class, length);
    source.slots = class_slots(class, length);
    source.slots_offset = first_slot_offset(loop->layout, class_is_array(class));
    if (source.bytes <= SMALL_OBJECT_BYTES)
        return copy_object(loop, task, source, alone);
    source.is_streamed = is_streamed(loop->worker, source.bytes, source.slots) &&
                         !batch_is_full(&loop->worker->bodies);
    return source.is_streamed ? copy_object(loop, task, source, alone) : STOP;
}

static ALWAYS_INLINE uint32_t *recent_entry(struct worker *worker, uintptr_t block)
{
    return &worker->recent_blocks[block % RECENT_BLOCKS];
}

static ALWAYS_INLINE bool is_recent(struct worker *worker, uintptr_t block)
{
    return *recent_entry(worker, block) == (uint32_t)block;
}

static ALWAYS_INLINE void make_recent(struct worker *worker, uintptr_t block)
{
    *recent_entry(worker, block) = (uint32_t)block;
}

static ALWAYS_INLINE void prefetch_block(struct worker *worker, uintptr_t block)
{
    make_recent(worker, block);
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_BYTES; at += LINE_BYTES)
        __builtin_prefetch((char *)(block * BLOCK_BYTES + at), 1);
    if (uses(worker, OPT_WIDE)) /* for the object that crosses the block's end */
        __builtin_prefetch((char *)((block + 1) * BLOCK_BYTES), 1);
}

/* True if the lane has been copying in address order, which the hardware prefetches by itself. */
static ALWAYS_INLINE bool runs_in_order(const struct loop *loop, const struct object *target)
{
    bool is_next = (uintptr_t)target - loop->worker->previous_end < LINE_BYTES;
    loop->lane->blocks_in_order = is_next ? loop->lane->blocks_in_order + 1 : 0;
    return loop->lane->blocks_in_order > STREAM_BLOCKS && uses(loop->worker, OPT_SEQUENTIAL);
}

/*
 * For a target whose block is not recent. Returns true if the lane has to wait for it.
 *
 * Objects that are allocated together tend to survive together and to refer to each other, so the
 * whole block is fetched. If the block before it is recent, the one after it is fetched too.
 */
static ALWAYS_INLINE bool prefetch_target(const struct loop *loop, const struct object *target)
{
    struct worker *worker = loop->worker;
    uintptr_t block = (uintptr_t)target / BLOCK_BYTES;
    if (runs_in_order(loop, target)) {
        make_recent(worker, block);
        make_recent(worker, block + 1);
        return false;
    }
    __builtin_prefetch(target, 1);
    if (worker->is_sparse) {
        make_recent(worker, block);
        if (uses(worker, OPT_WIDE))
            __builtin_prefetch((const char *)target + SPARSE_PREFETCH_BYTES - 1, 1);
        return true;
    }
    prefetch_block(worker, block);
    if (is_recent(worker, block - 1) && uses(worker, OPT_SEQUENTIAL))
        prefetch_block(worker, block + 1);
    return true;
}

/* Runs a lane's tasks, until one has to wait or needs the slow path. That one is left on top. */
static ALWAYS_INLINE enum stop run_turn(struct loop *loop, bool alone)
{
    struct task task = *--loop->top;
    enum stop stop = STOP_SLOW_TASK;
    while (likely(!is_range(task))) {
        enum outcome outcome;
        do
            outcome = evacuate(loop, &task, alone);
        while (outcome == GO_ON && likely(is_recent(loop->worker, task.second / BLOCK_BYTES)));
        if (unlikely(outcome == STOP))
            break;
        if (outcome == DONE) {
            task = *--loop->top;
            if (unlikely(is_range(task)))
                break;
            if (likely(is_recent(loop->worker, task.second / BLOCK_BYTES)))
                continue;
        }
        if (prefetch_target(loop, target_of(task))) {
            stop = STOP_TO_WAIT;
            break;
        }
    }
    *loop->top++ = task;
    return stop;
}

/* Runs the busy lanes round-robin, until one needs the slow path or can start an idle lane. */
static ALWAYS_INLINE enum stop run_turns(struct loop *loop, bool alone)
{
    struct worker *worker = loop->worker;
    for (;;) {
        loop->top = loop->lane->top;
        enum stop stop = run_turn(loop, alone);
        loop->lane->top = loop->top;
        /* Do not yield if the stack is too deep: the slow path drains only the running lane's. */
        if (unlikely(stop == STOP_SLOW_TASK || loop->counts & MUST_STOP))
            return STOP_SLOW_TASK;
        worker->turns++;
        if (unlikely(lane_depth(loop->lane) >= worker->split_depth))
            return stop;
        loop->lane = next_lane(&worker->lanes, loop->lane);
    }
}

static ALWAYS_INLINE enum stop run_in_registers(struct layout layout, struct worker *worker,
                                                bool alone)
{
    struct thread_state *state = worker->state;
    const struct heap_view *view = &state->view;
    size_t regions_below = (uintptr_t)view->base >> view->region_shift;
    /* Only the slow path injects failures, so the loop stops short of the next. */
    size_t objects =
        min_size(worker->poll_at_object, state->fail_at_object) - state->copied_objects;
    uint64_t first_counts = MUST_STOP - (uses(worker, OPT_HOT_LOOP) ? objects : 0);
    struct loop loop = {
        .layout = layout,
        .worker = worker,
        .state = state,
        .classes = view->classes,
        .summaries = (uintptr_t)view->summaries - regions_below * sizeof *view->summaries,
        .region_shift = view->region_shift,
        .lane = worker->lanes.running,
        .counts = first_counts,
    };
    enum stop stop = run_turns(&loop, alone);
    worker->lanes.running = loop.lane;
    state->copied_objects += (loop.counts - first_counts) % MUST_STOP;
    state->scanned_slots += loop.counts >> 32;
    return stop;
}

/* A function for each variant, not SPECIALISE(): in one large function, the compiler spills more.
 */
#define DEFINE_LOOP(name, kind, alone)                                                          \
    static enum stop name(struct worker *worker)                                                \
    {                                                                                           \
        return run_in_registers(fixed_layout(worker->state->view.layout, kind), worker, alone); \
    }

DEFINE_LOOP(run_wide, LAYOUT_WIDE, false)
DEFINE_LOOP(run_compressed, LAYOUT_COMPRESSED, false)
DEFINE_LOOP(run_compact, LAYOUT_COMPACT, false)
DEFINE_LOOP(run_wide_alone, LAYOUT_WIDE, true)
DEFINE_LOOP(run_compressed_alone, LAYOUT_COMPRESSED, true)
DEFINE_LOOP(run_compact_alone, LAYOUT_COMPACT, true)

enum stop run_hot_loop(struct worker *worker)
{
    static enum stop (*const loops[][LAYOUT_KINDS])(struct worker *) = {
        {run_wide, run_compressed, run_compact},
        {run_wide_alone, run_compressed_alone, run_compact_alone},
    };
    return loops[worker->is_alone][worker->state->view.layout.kind](worker);
}

/*
 * The tuned engine's hot loop. It handles the common case: a small object, or a large primitive one
 * whose copy is deferred, that fits in the PLAB. It returns for anything else, so it makes no calls
 * and its state stays in registers. It also returns regularly, for the worker to poll.
 */
#include "engine/tuned/worker.h"

#include "engine/self_forwarding.h"

enum {
    COPY_PREFETCH_BYTES = 512,
    BEHIND_BYTES = 192, /* a target this close behind the last source is in its cluster */
};

/* The loop's state, copied out of the worker so that the compiler can keep it in registers. */
struct loop {
    struct layout layout;
    struct worker *worker;
    struct thread_state *state;
    const struct object_class *classes;
    uintptr_t summaries; /* the summary table, biased so that address >> region_shift indexes it */
    unsigned region_shift;
    struct task *top;
    struct task *floor;           /* poll when the stack has shrunk to here */
    struct lab labs[SPACE_COUNT]; /* copies of the PLABs, with limits lowered to force a poll */
    uintptr_t previous_end;
    uint64_t counts; /* objects in the low half, slots in the high: one addition counts both */
};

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
        *loop->top++ = range_task(loop->layout, slot, 1);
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
        for (size_t index = count - 1; unlikely(index > 1); index--)
            push_slot(loop, originals, slots, index);
        push_slot(loop, originals, slots, 1);
    }
    return count > 0 && scan_slot(loop, originals, slots, 0, first) ? GO_ON : DONE;
}

/* Updates a slot. Logging a card needs a call, so old-to-young slots are saved until the poll. */
static ALWAYS_INLINE void point_slot(struct loop *loop, struct task task, struct object *copy,
                                     bool is_young)
{
    slot_store_not_null(loop->layout, slot_of(task.first), copy);
    if (is_young && unlikely(task.first & TAG_NEEDS_CARDS))
        loop->worker->slots_to_log[loop->worker->log_count++] = slot_of(task.first);
}

static ALWAYS_INLINE enum outcome follow(struct loop *loop, struct task task, uint64_t forwarding)
{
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
 * True if the object fits below the PLAB's lowered limit. A deferred copy counts only its header
 * towards the next poll, so the limit is raised by the size of its body.
 */
static ALWAYS_INLINE bool has_room(struct loop *loop, struct source source, enum space space)
{
    struct lab *lab = &loop->labs[space];
    if (source.is_streamed) {
        char *end = lab_for(&loop->state->labs, space, loop->state->partition)->end;
        lab->end = (char *)min_size(
            (uintptr_t)lab->end + source.bytes - min_object_bytes(loop->layout), (uintptr_t)end);
    }
    return (uintptr_t)lab->top + source.bytes <= (uintptr_t)lab->end;
}

static ALWAYS_INLINE enum outcome copy_to(struct loop *loop, struct task *task,
                                          struct source source, enum space space, bool alone)
{
    struct lab *lab = &loop->labs[space];
    if (unlikely(!has_room(loop, source, space)))
        return STOP;
    /* Bump the PLAB only after winning the race, so that a loser has nothing to undo. */
    uint64_t forwarding = forwarding_to((void *)lab->top, space);
    if (alone)
        object_set_mark(source.object, forwarding);
    else if (unlikely(!try_forward(source.object, &source.mark, forwarding)))
        /* has_room() raised the limit for a deferred copy, so leave the loop to reset it. */
        return source.is_streamed ? STOP : follow(loop, *task, source.mark);

    struct object *copy = lab_take(lab, source.bytes);
    loop->previous_end = (uintptr_t)source.object + source.bytes;
    loop->counts += (source.slots << 32) + 1;
    point_slot(loop, *task, copy, space == SPACE_SURVIVOR);
    uint64_t mark = count_copy(loop->state, (struct allocation){copy, space}, source.bytes,
                               source.mark, summary_at(loop, source.object)->index);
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
    ASSERT(loop->top < loop->worker->stack.end);
    ASSERT(loop->worker->log_count < COUNT_OF(loop->worker->slots_to_log));
    uint64_t mark = object_mark(object);
    if (mark_is_forwarded(mark))
        return follow(loop, *task, forwarding_in(object, mark));
    const struct object_class *class = &loop->classes[class_index_with(loop->layout, object, mark)];
    if (unlikely(class->is_weak))
        return STOP;
    /* Only instances have a fixed part of that size, so those need not read the length. */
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

/*
 * The prefetch FIFO. A task whose target is probably cached, being near the last source object, can
 * run at once. Any other is prefetched and queued, and if the FIFO is then full, `*task` becomes
 * its oldest task. Returns true if `*task` is to run now.
 */
static ALWAYS_INLINE bool is_ready(const struct loop *loop, struct task *task)
{
    struct locality *locality = &loop->worker->locality;
    if (task->second - loop->previous_end < locality->ahead_bytes)
        return true;
    if (loop->previous_end - 1 - task->second < BEHIND_BYTES) {
        locality->behind_count++;
        if (locality->is_clustered)
            return true;
    }

    const char *target = (char *)target_of(*task);
    __builtin_prefetch(target, 1);
    if (locality->is_wide) {
        __builtin_prefetch(target + 64, 1);
        __builtin_prefetch(target + 128, 1);
    } else {
        /* Even a small object may straddle two lines. */
        __builtin_prefetch(target + locality->last_word, 1);
    }
    __builtin_prefetch((void *)task->first, 1); /* an old task's slot may have left the cache */
    if (locality->is_clustered) {
        __builtin_prefetch(target - 48, 1);
        __builtin_prefetch(target - 96, 1);
    }
    struct fifo *fifo = &loop->worker->fifo;
    size_t head = fifo->head, tail = fifo->tail;
    fifo->cells[tail % FIFO_CELLS] = *task;
    fifo->tail = ++tail;
    if (tail - head < fifo->depth)
        return false;
    *task = fifo->cells[head % FIFO_CELLS];
    fifo->head = head + 1;
    return true;
}

/* Runs tasks from the stack, and from the FIFO once the stack is empty. */
static ALWAYS_INLINE struct task run_tasks(struct loop *loop, bool alone)
{
    struct fifo *fifo = &loop->worker->fifo;
    for (;;) {
        struct task task;
        if (likely(loop->top != loop->floor)) {
            task = *--loop->top;
            if (unlikely(task.first & TAG_RANGE))
                return task;
            if (!is_ready(loop, &task))
                continue;
        } else if (loop->top == loop->worker->stack.bottom && fifo->head != fifo->tail) {
            task = fifo->cells[fifo->head++ % FIFO_CELLS];
        } else {
            return (struct task){0};
        }

        enum outcome outcome;
        do
            outcome = evacuate(loop, &task, alone);
        while (outcome == GO_ON && is_ready(loop, &task));
        if (unlikely(outcome == STOP))
            return task;
    }
}

/*
 * Returns the PLAB with a lower limit, so that its bounds check also triggers polls and injected
 * failures. With the hot loop switched off, the limit leaves no room at all.
 */
static ALWAYS_INLINE struct lab
with_lowered_limit(struct layout layout, const struct worker *worker, const struct lab *lab)
{
    /* Allow for the smallest objects, and give each space's PLAB an equal share. */
    const size_t per_object = min_object_bytes(layout) / SPACE_COUNT;
    size_t objects = worker->state->fail_at_object - worker->state->copied_objects;
    size_t bytes =
        uses(worker, OPT_HOT_LOOP) ? min_size(objects, POLL_BYTES / per_object) * per_object : 0;
    return (struct lab){lab->top,
                        (char *)min_size((uintptr_t)lab->end, (uintptr_t)lab->top + bytes)};
}

static ALWAYS_INLINE struct task run_in_registers(struct layout layout, struct worker *worker,
                                                  bool alone)
{
    struct thread_state *state = worker->state;
    const struct heap_view *view = &state->view;
    struct lab *survivor = lab_for(&state->labs, SPACE_SURVIVOR, state->partition);
    size_t regions_below = (uintptr_t)view->base >> view->region_shift;
    struct loop loop = {
        .layout = layout,
        .worker = worker,
        .state = state,
        .classes = view->classes,
        .summaries = (uintptr_t)view->summaries - regions_below * sizeof *view->summaries,
        .region_shift = view->region_shift,
        .top = worker->stack.top,
        .floor = worker->stack.top - min_size(task_stack_size(&worker->stack), POLL_TASKS),
        .labs = {with_lowered_limit(layout, worker, survivor),
                 with_lowered_limit(layout, worker, &state->labs.old)},
        .previous_end = worker->locality.previous_end,
    };
    struct task stopped_at = run_tasks(&loop, alone);
    worker->stack.top = loop.top;
    worker->locality.previous_end = loop.previous_end;
    worker->locality.objects += (uint32_t)loop.counts;
    worker->locality.bytes += (size_t)(loop.labs[SPACE_SURVIVOR].top - survivor->top) +
                              (size_t)(loop.labs[SPACE_OLD].top - state->labs.old.top);
    survivor->top = loop.labs[SPACE_SURVIVOR].top;
    state->labs.old.top = loop.labs[SPACE_OLD].top;
    state->copied_objects += (uint32_t)loop.counts;
    state->scanned_slots += loop.counts >> 32;
    return stopped_at;
}

static ALWAYS_INLINE struct task run_in_layout(enum layout_kind kind, struct worker *worker)
{
    struct layout layout = fixed_layout(worker->state->view.layout, kind);
    return worker->is_alone ? run_in_registers(layout, worker, true)
                            : run_in_registers(layout, worker, false);
}

/* A function for each layout, not SPECIALISE(): in one large function, the compiler spills more. */
static NOINLINE struct task run_wide(struct worker *worker)
{
    return run_in_layout(LAYOUT_WIDE, worker);
}

static NOINLINE struct task run_compressed(struct worker *worker)
{
    return run_in_layout(LAYOUT_COMPRESSED, worker);
}

static NOINLINE struct task run_compact(struct worker *worker)
{
    return run_in_layout(LAYOUT_COMPACT, worker);
}

struct task run_hot_loop(struct worker *worker)
{
    enum layout_kind kind = worker->state->view.layout.kind;
    return kind == LAYOUT_WIDE         ? run_wide(worker)
           : kind == LAYOUT_COMPRESSED ? run_compressed(worker)
                                       : run_compact(worker);
}

/*
 * The tuned engine. It does G1's job, without the three things that G1's loop waits for:
 *
 *  - The miss on each target. A task holds a slot and its target, and passes through a short FIFO
 *    while the target is prefetched, so that many misses overlap. A target just after the previous
 * one is in the cache already and skips the FIFO, which keeps sequential heaps streaming.
 *  - The fence on each pop. Tasks are private, and given away only to idle workers (handover.h).
 *  - The CAS on each object, where one worker has nobody to race.
 */
#include "engine/engine.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"
#include "work/handover.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIFO_DEPTH = 32,
    NEAR_BYTES = 64,        /* past the end of the previous object */
    SCAN_CHUNK = 128,       /* an object with more slots is scanned in pieces of this many */
    POLL_BYTES = 4096,      /* work between two looks for idle workers */
    ROOT_BACKLOG = 2048,    /* root tasks that may pile up before they are run */
    FIRST_LAB_BYTES = 8192, /* buffers double from here, so the last tail is in proportion */
};
#define LARGEST_LAB_BYTES (256 * KIB)

/* Each slot pushed was a word copied, so the stack need only be checked when the worker polls. */
_Static_assert(POLL_BYTES / sizeof(struct slot) + 2 * (size_t)SCAN_CHUNK + 64 <= TASK_STACK_ROOM,
               "the stack has room for all that is pushed between two polls");

/*
 * A task's first word is a slot's address with these tags. Its second is that slot's target or,
 * in a range, the end of a run of slots that are still to be scanned.
 */
enum { TAG_NEEDS_CARDS = 1, TAG_RANGE = 2, TAGS = 3 };

enum { COUNT_PREFETCHED_TASKS, COUNT_SHARED_TASKS };

struct worker {
    CACHE_ALIGNED struct task_stack stack;
    struct thread_state *state;
    struct handover *handover;
};

struct tuned {
    struct engine base;
    struct handover *handover;
    size_t fixed_lab_bytes;
    unsigned worker_count;
    struct worker workers[];
};

static inline struct slot *slot_of(uintptr_t word)
{
    return (struct slot *)(word & ~(uintptr_t)TAGS);
}

/*
 * Pushes a task for each of `count` slots whose target is to be evacuated, the first slot on top.
 * Targets are read at `from`, which may be the original: the stores to the copy are still in
 * flight.
 */
static ALWAYS_INLINE struct task *push_slots(struct thread_state *state,
                                             const struct heap_view *view, struct task *top,
                                             const struct slot *from, uintptr_t slots, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        struct object *target = slot_load(&from[i]);
        if (!target)
            continue;
        uintptr_t slot = slots + i * sizeof(struct slot);
        const struct region_summary *region = view_summary(view, target);
        if (likely(region->role == ROLE_EVACUATED))
            *top++ = (struct task){slot, (uintptr_t)target};
        else
            note_reference(state, slot_of(slot), target, *region);
    }
    return top;
}

static ALWAYS_INLINE struct task *scan_object(struct thread_state *state,
                                              const struct heap_view *view, struct task *top,
                                              const struct object *original,
                                              struct object *survivor, uintptr_t tags)
{
    const struct object_class *class = class_of(view, original);
    size_t count = class_slots(class, original->length);
    state->scanned_slots += count;
    if (likely(count <= SCAN_CHUNK && !class->is_weak))
        return push_slots(state, view, top, original->slots, (uintptr_t)survivor->slots | tags,
                          count);

    size_t first = class->is_weak ? discover_weak_reference(state, survivor) : 0;
    *top++ = (struct task){(uintptr_t)&survivor->slots[first] | tags | TAG_RANGE,
                           (uintptr_t)&survivor->slots[count]};
    return top;
}

/* Halving leaves ever larger pieces lower on the stack, which is where idle workers are fed from.
 */
static NOINLINE struct task *scan_range(struct thread_state *state, struct task *top,
                                        struct task range)
{
    size_t count = (size_t)(slot_of(range.second) - slot_of(range.first));
    for (; count > SCAN_CHUNK; count /= 2) {
        uintptr_t middle = range.first + count / 2 * sizeof(struct slot);
        *top++ = (struct task){middle, range.second};
        range.second = (uintptr_t)slot_of(middle);
    }
    return push_slots(state, &state->view, top, slot_of(range.first),
                      range.first & ~(uintptr_t)TAG_RANGE, count);
}

/* Everything but the mark, which others race to write. Small sizes take overlapping moves. */
static ALWAYS_INLINE void copy_body(struct object *copy, const struct object *original,
                                    size_t bytes)
{
    char *to = (char *)copy + WORD_BYTES;
    const char *from = (const char *)original + WORD_BYTES;
    size_t body = bytes - WORD_BYTES;
    if (likely(body - 16 <= 16)) {
        memcpy(to, from, 16);
        memcpy(to + body - 16, from + body - 16, 16);
    } else if (body - 32 <= 32) {
        memcpy(to, from, 32);
        memcpy(to + body - 32, from + body - 32, 32);
    } else if (body == WORD_BYTES) {
        memcpy(to, from, WORD_BYTES);
    } else {
        memcpy(to, from, body);
    }
}

struct evacuation {
    struct task *top;
    uint64_t forwarding;
};

/* The rest of an evacuation, once there is room for the copy. */
static ALWAYS_INLINE struct evacuation copy_into(struct thread_state *state,
                                                 const struct heap_view *view, struct task *top,
                                                 struct object *object, uint64_t mark, size_t bytes,
                                                 struct allocation copy, bool alone)
{
    uint64_t forwarding = forwarding_to(copy.object, copy.space);
    if (alone) {
        object_set_mark(object, forwarding);
    } else if (unlikely(!try_forward(object, &mark, forwarding))) {
        labs_undo(&state->labs, copy, state->zone, bytes);
        return (struct evacuation){top, mark};
    }
    copy_body(copy.object, object, bytes);
    finish_copy(state, copy, bytes, mark, *view_summary(view, object));
    uintptr_t tags = copy.space == SPACE_OLD ? TAG_NEEDS_CARDS : 0;
    return (struct evacuation){scan_object(state, view, top, object, copy.object, tags),
                               forwarding};
}

/* The buffer is full, or a failure is being injected. */
static NOINLINE struct evacuation evacuate_slowly(struct thread_state *state, struct task *top,
                                                  struct object *object, uint64_t mark,
                                                  enum space space)
{
    size_t bytes = object_bytes(&state->view, object);
    struct allocation copy = {0};
    if (!failure_is_due(state))
        copy = labs_allocate_slowly(&state->labs, space, state->zone, bytes);
    if (copy.object)
        return copy_into(state, &state->view, top, object, mark, bytes, copy, false);
    /* Its slots get their cards when the region is recovered. */
    if (self_forward(state, object, &mark))
        top = scan_object(state, &state->view, top, object, object, 0);
    return (struct evacuation){top, mark};
}

/* Survivors go to the copying worker's node: one buffer then takes every store, and it is local. */
static ALWAYS_INLINE struct evacuation evacuate(struct thread_state *state,
                                                const struct heap_view *view, struct task *top,
                                                struct object *object, uint64_t mark, size_t bytes,
                                                bool alone)
{
    enum space space = destination_space(state, *view_summary(view, object), mark);
    struct lab *lab = lab_for(&state->labs, space, state->zone);
    if (unlikely(!lab_has_room(lab, bytes)) || failure_is_due(state))
        return evacuate_slowly(state, top, object, mark, space);
    struct allocation copy = {lab_take(lab, bytes), space};
    return copy_into(state, view, top, object, mark, bytes, copy, alone);
}

static void feed_idle_workers(struct worker *worker)
{
    worker->state->engine_counters[COUNT_SHARED_TASKS] +=
        handover_feed(worker->handover, worker->state->worker, &worker->stack);
}

/* Runs tasks until the worker has none. This is the hot loop, compiled once for each `alone`. */
static ALWAYS_INLINE void drain_as(struct worker *worker, bool alone)
{
    struct thread_state *state = worker->state;
    struct task_stack *stack = &worker->stack;
    const struct heap_view view = state->view;
    struct task fifo[FIFO_DEPTH];
    size_t head = 0, tail = 0;
    struct task *top = stack->top;
    uintptr_t previous_end = 0;
    ptrdiff_t until_poll = 0;

    for (;;) {
        if (unlikely(until_poll <= 0)) {
            until_poll = POLL_BYTES;
            stack->top = top;
            task_stack_make_room(stack);
            if (!alone && handover_is_wanted(worker->handover)) {
                /* A narrow graph may fit in the FIFO, which must not hide it. */
                while (task_stack_size(stack) < 2 && tail != head)
                    *stack->top++ = fifo[--tail % FIFO_DEPTH];
                feed_idle_workers(worker);
            }
            top = stack->top;
        }

        struct task task;
        if (top != stack->bottom) {
            task = *--top;
            if (unlikely(task.first & TAG_RANGE)) {
                top = scan_range(state, top, task);
                until_poll = 0;
                continue;
            }
            if (task.second - previous_end >= NEAR_BYTES) {
                __builtin_prefetch((char *)task.second, 1);
                __builtin_prefetch((char *)task.second + 24, 1);
                fifo[tail++ % FIFO_DEPTH] = task;
                if (tail - head < FIFO_DEPTH)
                    continue;
                task = fifo[head++ % FIFO_DEPTH];
            }
        } else if (head != tail) {
            task = fifo[head++ % FIFO_DEPTH];
        } else {
            break;
        }

        struct object *target = (struct object *)task.second;
        uint64_t mark = object_mark(target);
        if (!mark_is_forwarded(mark)) {
            size_t bytes = object_bytes(&view, target);
            struct evacuation done = evacuate(state, &view, top, target, mark, bytes, alone);
            top = done.top;
            mark = done.forwarding;
            previous_end = task.second + bytes;
            until_poll -= (ptrdiff_t)bytes;
        }
        redirect(state, slot_of(task.first), task.first & TAG_NEEDS_CARDS, mark);
    }
    stack->top = top;
    state->engine_counters[COUNT_PREFETCHED_TASKS] += tail;
}

static NOINLINE void drain(struct worker *worker)
{
    if (worker->handover->pool->size == 1)
        drain_as(worker, true);
    else
        drain_as(worker, false);
}

static struct worker *worker_of(struct engine *engine, const struct thread_state *state)
{
    return &((struct tuned *)engine)->workers[state->worker];
}

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    struct worker *worker = worker_of(engine, state);
    struct task_stack *stack = &worker->stack;
    for (size_t i = 0; i < count; i++) {
        if (stack->top == stack->end)
            task_stack_make_room(stack);
        uintptr_t tags = slot_needs_cards(&state->view, slots[i]) ? TAG_NEEDS_CARDS : 0;
        *stack->top++ = (struct task){(uintptr_t)slots[i] | tags, (uintptr_t)slot_load(slots[i])};
    }
    if (task_stack_size(stack) > ROOT_BACKLOG) {
        uint64_t start = now_ns();
        drain(worker);
        state->trim_ns += now_ns() - start;
    } else {
        feed_idle_workers(worker);
    }
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    struct worker *worker = worker_of(engine, state);
    do
        drain(worker);
    while (handover_await(worker->handover, state->worker, &worker->stack, &state->work));
    state->lost_tasks |= worker->stack.lost_tasks;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct tuned *tuned = (struct tuned *)engine;
    worker_of(engine, state)->state = state;
    size_t fixed = tuned->fixed_lab_bytes;
    state->labs.growth_limit =
        fixed ? 0 : min_size(LARGEST_LAB_BYTES, state->heap->region_bytes / 8);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        state->labs.desired_bytes[space] = fixed ? fixed : FIRST_LAB_BYTES;
}

static void prepare(struct engine *engine)
{
    handover_reset(((struct tuned *)engine)->handover);
}

static void destroy(struct engine *engine)
{
    struct tuned *tuned = (struct tuned *)engine;
    for (unsigned i = 0; i < tuned->worker_count; i++)
        task_stack_release(&tuned->workers[i].stack);
    handover_destroy(tuned->handover);
    free(tuned);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct tuned *tuned =
        memory_allocate_aligned(sizeof *tuned + pool->size * sizeof tuned->workers[0]);
    if (!tuned)
        return NULL;
    tuned->base.type = &tuned_engine;
    tuned->fixed_lab_bytes = options->lab_bytes;
    tuned->worker_count = pool->size;
    bool whole = (tuned->handover = handover_create(pool)) != NULL;
    for (unsigned i = 0; whole && i < pool->size; i++) {
        tuned->workers[i].handover = tuned->handover;
        whole = task_stack_init(&tuned->workers[i].stack);
    }
    if (!whole) {
        destroy(&tuned->base);
        return NULL;
    }
    return &tuned->base;
}

const struct engine_type tuned_engine = {
    .name = "tuned",
    .summary = "ours: private stacks shared on demand, a prefetch FIFO, sleeping termination",
    .counters =
        {
            [COUNT_PREFETCHED_TASKS] = {"prefetched_tasks", "tasks that went through the FIFO"},
            [COUNT_SHARED_TASKS] = {"shared_tasks", "tasks given to idle workers"},
        },
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = forwarded_survivor,
    .recover = remove_self_forwards,
    .flush = flush_labs,
};

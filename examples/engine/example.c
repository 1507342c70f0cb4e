/*
 * A parallel Cheney copier, as a start for your own engine. docs/extending.md is its tutorial.
 *
 * In Cheney's algorithm the copies are themselves the work queue: a scan pointer follows the
 * allocation pointer through to-space. Here to-space is a series of PLABs, so each worker queues
 * blocks, which are runs of adjacent unscanned copies, and gives some to any worker that is idle.
 */
#include "engine/engine.h"
#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "work/donation.h"

#include <stdlib.h>

enum { SETTING_SCAN_BLOCK }; /* indices into the row's `settings` */
enum { COUNT_BLOCKS };       /* and into its `counters` */

struct example {
    struct engine base; /* first, so that a struct engine * can be cast to this */
    struct donation *donation;
    size_t lab_bytes;
    unsigned worker_count;
    struct worker {
        CACHE_ALIGNED struct task_stack blocks; /* each task is a start and an end address */
        struct thread_state *state;
        size_t block_bytes;
    } workers[];
};

/* Queues a survivor for scanning: in the newest block if it follows that, or else in a new one. */
static void enqueue(struct worker *worker, struct object *object, size_t bytes)
{
    struct task_stack *blocks = &worker->blocks;
    uintptr_t start = (uintptr_t)object;
    if (task_stack_size(blocks) > 0 && blocks->top[-1].second == start &&
        start - blocks->top[-1].first < worker->block_bytes) {
        blocks->top[-1].second += bytes;
        return;
    }
    task_stack_make_room(blocks);
    *blocks->top++ = (struct task){start, start + bytes};
}

/* Copies an object of the collection set, unless it has been. Returns its forwarding word. */
static ALWAYS_INLINE uint64_t evacuate(struct layout layout, struct worker *worker,
                                       struct object *object, struct region_summary source)
{
    struct thread_state *state = worker->state;
    uint64_t mark = object_mark(object);
    if (mark_is_forwarded(mark))
        return forwarding_in(object, mark);

    /* The class comes from the mark as we loaded it: forwarding overwrites a compact header. */
    const struct object_class *class = &state->view.classes[class_index_with(layout, object, mark)];
    size_t bytes = class_bytes(class, object_length(layout, class, object));
    struct allocation copy = {0};
    if (!failure_is_due(state)) /* its age decides between the survivor space and the old one */
        copy = labs_allocate(&state->labs, destination_space(state, source, mark), source.partition,
                             bytes);
    if (!copy.object) { /* evacuation failure: it stays where it is, and is scanned there */
        if (self_forward(state, object, &mark))
            enqueue(worker, object, bytes);
        return mark;
    }

    /* Workers race to forward it. The losers give their space back, and use the winner's copy. */
    uint64_t forwarding = forwarding_to(copy.object, copy.space);
    if (!try_forward(object, &mark, forwarding)) {
        labs_undo(&state->labs, copy, source.partition, bytes);
        return mark;
    }
    copy_body(copy.object, object, bytes);
    object_set_mark(copy.object, count_copy(state, copy, bytes, mark, source.index));
    state->copied_objects++;
    enqueue(worker, copy.object, bytes);
    return forwarding;
}

/* Both outcomes log the slot's card, if a later increment or pause will need it. */
static ALWAYS_INLINE void scan_slot(struct layout layout, struct worker *worker, struct slot *slot)
{
    struct thread_state *state = worker->state;
    struct object *target = slot_load(layout, slot);
    if (!target)
        return;
    struct region_summary region = *view_summary(&state->view, target);
    if (region.role != ROLE_EVACUATED)
        note_reference(state, slot, target, region);
    else
        redirect(layout, state, slot, slot_needs_cards(&state->view, slot),
                 evacuate(layout, worker, target, region));
}

static ALWAYS_INLINE void scan_block(struct layout layout, struct worker *worker, struct task block)
{
    struct thread_state *state = worker->state;
    for (uintptr_t scan = block.first; scan < block.second;) {
        struct object *object = (struct object *)scan;
        const struct object_class *class = &state->view.classes[object_class_index(layout, object)];
        uint32_t length = object_length(layout, class, object);
        size_t first = class->is_weak ? discover_weak_reference(state, object) : 0;
        for (size_t i = first; i < class_slots(class, length); i++)
            scan_slot(layout, worker, object_slot(layout, class, object, i));
        state->scanned_slots += class_slots(class, length);
        scan += class_bytes(class, length);
    }
    state->engine_counters[COUNT_BLOCKS]++;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct example *self = (struct example *)engine;
    self->workers[state->worker].state = state;
    for (enum space space = 0; space < SPACE_COUNT; space++)
        state->labs.desired_bytes[space] = self->lab_bytes;
}

static void prepare(struct engine *engine)
{
    donation_reset(((struct example *)engine)->donation);
}

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    struct worker *worker = &((struct example *)engine)->workers[state->worker];
    for (size_t i = 0; i < count; i++)
        SPECIALISE(state->view.layout, scan_slot, worker, slots[i]);
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    struct example *self = (struct example *)engine;
    struct worker *worker = &self->workers[state->worker];
    do {
        while (task_stack_size(&worker->blocks) > 0) {
            struct task oldest = *worker->blocks.bottom++; /* which makes it breadth first */
            SPECIALISE(state->view.layout, scan_block, worker, oldest);
            donation_give(self->donation, state->worker, &worker->blocks);
        }
    } while (donation_await(self->donation, state->worker, &worker->blocks, &state->work));
    state->lost_tasks |= worker->blocks.lost_tasks; /* out of memory: the pause reports it */
}

static size_t memory_bytes(const struct engine *engine)
{
    const struct example *self = (const struct example *)engine;
    size_t bytes = sizeof *self + donation_memory_bytes(self->donation);
    for (const struct worker *at = self->workers; at < self->workers + self->worker_count; at++)
        bytes += sizeof *at + task_stack_bytes(&at->blocks);
    return bytes;
}

static void destroy(struct engine *engine)
{
    struct example *self = (struct example *)engine;
    for (unsigned i = 0; i < self->worker_count; i++)
        task_stack_release(&self->workers[i].blocks);
    donation_destroy(self->donation);
    free(self);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct example *self =
        memory_allocate_aligned(sizeof *self + pool->size * sizeof self->workers[0]);
    if (!self)
        return NULL;
    size_t block_bytes = (size_t)options->settings[SETTING_SCAN_BLOCK]; /* 0 if not given */
    self->lab_bytes = options->lab_bytes ? options->lab_bytes : 32 * KIB;
    self->worker_count = pool->size;
    bool has_memory = (self->donation = donation_create(pool)) != NULL;
    for (unsigned i = 0; has_memory && i < pool->size; i++) {
        self->workers[i].block_bytes = block_bytes ? block_bytes : 4 * KIB;
        has_memory = task_stack_init(&self->workers[i].blocks, pool, i);
    }
    if (has_memory)
        return &self->base;
    destroy(&self->base);
    return NULL;
}

const struct engine_type example_engine = {
    .name = "example",
    .summary = "a parallel Cheney copier: breadth first, sharing blocks of unscanned copies",
    .counters = {[COUNT_BLOCKS] = {"scanned_blocks", "runs of adjacent copies that were scanned"}},
    .settings = {[SETTING_SCAN_BLOCK] = {"scan_block", "bytes at which a block ends (auto: 4096)",
                                         .min = 16, .max = 1 << 20}},
    .create = create,
    .destroy = destroy,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = survivor_by_mark, /* these three suit any engine with PLABs and self_forward() */
    .recover = remove_self_forwards,
    .flush = flush_labs,
};

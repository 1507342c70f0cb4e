/*
 * The g1 engine: the copy loop of JDK 14's G1.
 *
 * A task is the address of a slot. Running it evacuates the slot's target, unless that is forwarded
 * already, updates the slot, and pushes the copy's own slots. A worker pops its newest task, so it
 * goes depth first. A thief steals the oldest, which tends to lead to a large part of the graph.
 */
#include "engine/engine.h"

#include "engine/g1/fan_out.h"
#include "engine/g1/plab_sizing.h"
#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARRAY_CHUNK = 50,          /* ParGCArrayScanChunk */
    TRIM_TARGET = 64,          /* GCDrainStackTargetSize */
    COPY_PREFETCH_BYTES = 576, /* PrefetchCopyIntervalInBytes */
    PARTIAL_ARRAY_TAG = 2,     /* marks a task that is an array's original, not a slot */
};

/* Options that select the behaviour of other JDK releases. */
enum { SETTING_VICTIM, SETTING_ARRAY_TASKS, SETTING_PLAB_GROWTH };
enum { REFILLS_PER_BOOST = 8 };

enum { COUNT_ARRAY_CHUNKS, COUNT_OVERFLOWED_TASKS };

struct g1 {
    struct engine base;
    struct queue_set *queues;
    struct terminator *terminator;
    size_t fixed_lab_bytes;
    bool boosts_labs;
    struct fan_out fan_out;
    struct plab_sizing sizing[SPACE_COUNT];
};

struct worker {
    struct thread_state *state;
    struct task_queue *queue;
    const struct fan_out *fan_out; /* NULL if an array has only one task at a time */
};

/* Pushes the slot, and prefetches its target, if that is in the collection set. */
static ALWAYS_INLINE void scan_slot(const struct worker *worker, struct slot *slot)
{
    struct object *target = slot_load(slot);
    if (!target)
        return;
    struct region_summary region = *view_summary(&worker->state->view, target);
    if (region.role != ROLE_EVACUATED) {
        note_reference(worker->state, slot, target, region);
        return;
    }
    __builtin_prefetch(target, 1);
    __builtin_prefetch(target->slots, 0);
    queue_push(worker->queue, slot);
}

/*
 * Pushes an instance's fields last to first, so that they pop in order; an array's, first to last.
 */
static ALWAYS_INLINE void scan_object(const struct worker *worker, struct object *object,
                                      const struct object_class *class, size_t slots)
{
    size_t first = unlikely(class->is_weak) ? discover_weak_reference(worker->state, object) : 0;
    worker->state->scanned_slots += slots;
    if (class->element_slots)
        for (size_t i = 0; i < slots; i++)
            scan_slot(worker, &object->slots[i]);
    else
        for (size_t i = slots; i > first; i--)
            scan_slot(worker, &object->slots[i - 1]);
}

static void scan_elements(const struct worker *worker, struct object *array, uint32_t start,
                          uint32_t end)
{
    for (uint32_t i = start; i < end; i++)
        scan_slot(worker, &array->slots[i]);
    worker->state->scanned_slots += end - start;
    worker->state->engine_counters[COUNT_ARRAY_CHUNKS]++;
}

static void push_array_tasks(const struct worker *worker, struct object *original, unsigned count)
{
    while (count-- > 0)
        queue_push(worker->queue, (char *)original + PARTIAL_ARRAY_TAG);
}

/*
 * Scans one chunk of a long array, so that the array does not flood the queue. Until the last
 * chunk, the copy's length field holds the next index. Only the holder of the array's task uses it.
 */
static void scan_next_chunk(const struct worker *worker, struct object *original,
                            struct object *copy)
{
    uint32_t start = copy->length;
    bool is_last = original->length - start <= 2 * ARRAY_CHUNK;
    uint32_t end = is_last ? original->length : start + ARRAY_CHUNK;
    copy->length = end;
    push_array_tasks(worker, original, !is_last);
    scan_elements(worker, copy, start, end);
}

/* The same from JDK 16, where an array has several tasks at once and each must claim a chunk. */
static void claim_chunk(const struct worker *worker, struct object *original, struct object *copy)
{
    /* Relaxed, with the other claims: popping or stealing the task already acquired the copy. */
    uint32_t start = __atomic_fetch_add(&copy->length, ARRAY_CHUNK, __ATOMIC_RELAXED);
    ASSERT(start + ARRAY_CHUNK <= original->length);
    push_array_tasks(worker, original,
                     fan_out_tasks(worker->fan_out, start / ARRAY_CHUNK,
                                   (original->length - start) / ARRAY_CHUNK));
    scan_elements(worker, copy, start, start + ARRAY_CHUNK);
}

static void start_array(const struct worker *worker, struct object *original, struct object *copy)
{
    if (!worker->fan_out) {
        copy->length = 0;
        scan_next_chunk(worker, original, copy);
        return;
    }
    uint32_t odd = copy->length = original->length % ARRAY_CHUNK;
    push_array_tasks(worker, original, 1);
    scan_elements(worker, copy, 0, odd);
}

static void continue_array(const struct worker *worker, struct object *original)
{
    (worker->fan_out ? claim_chunk : scan_next_chunk)(worker, original,
                                                      forwardee(object_mark(original)));
}

static NOINLINE uint64_t fail_to_evacuate(const struct worker *worker, struct object *object,
                                          uint64_t mark)
{
    const struct heap_view *view = &worker->state->view;
    if (self_forward(worker->state, object, &mark))
        scan_object(worker, object, class_of(view, object), object_slots(view, object));
    return mark;
}

/*
 * Evacuates one object: allocate, race to forward, and copy only after winning. Returns the
 * forwarding pointer, which may be another worker's.
 */
static uint64_t evacuate(const struct worker *worker, struct object *object, uint64_t mark,
                         struct region_summary source)
{
    struct thread_state *state = worker->state;
    if (failure_is_due(state))
        return fail_to_evacuate(worker, object, mark);

    const struct object_class *class = class_of(&state->view, object);
    size_t bytes = class_bytes(class, object->length);
    /* A survivor stays on its source region's NUMA node, whichever worker copies it. */
    struct allocation copy = labs_allocate(&state->labs, destination_space(state, source, mark),
                                           source.partition, bytes);
    if (unlikely(!copy.object))
        return fail_to_evacuate(worker, object, mark);
    __builtin_prefetch((char *)copy.object + COPY_PREFETCH_BYTES, 1);

    uint64_t forwarding = forwarding_to(copy.object, copy.space);
    if (!try_forward(object, &mark, forwarding)) {
        labs_undo(&state->labs, copy, source.partition, bytes);
        return mark;
    }
    copy_body(copy.object, object, bytes);
    object_set_mark(copy.object, count_copy(state, copy, bytes, mark, source.index));
    state->copied_objects++;

    if (class->element_slots && object->length >= ARRAY_CHUNK)
        start_array(worker, object, copy.object);
    else
        scan_object(worker, copy.object, class, class_slots(class, object->length));
    return forwarding;
}

/*
 * Evacuates a slot's target and updates the slot. G1 first checks that the slot still points into
 * the collection set; here it must, because no slot is queued twice.
 */
static ALWAYS_INLINE void evacuate_slot(const struct worker *worker, struct slot *slot)
{
    const struct heap_view *view = &worker->state->view;
    struct object *target = slot_load(slot);
    struct region_summary source = *view_summary(view, target);
    ASSERT(source.role == ROLE_EVACUATED);
    uint64_t mark = object_mark(target);
    if (!mark_is_forwarded(mark))
        mark = evacuate(worker, target, mark, source);
    redirect(worker->state, slot, slot_needs_cards(view, slot), mark);
}

static ALWAYS_INLINE void run_task(const struct worker *worker, void *task)
{
    if (unlikely((uintptr_t)task & PARTIAL_ARRAY_TAG))
        continue_array(worker, (void *)((char *)task - PARTIAL_ARRAY_TAG));
    else
        evacuate_slot(worker, task);
}

static void drain(const struct worker *worker, unsigned keep)
{
    for (void *task; (task = queue_next(worker->queue, keep));)
        run_task(worker, task);
}

static void run_stolen_task(void *worker, void *task)
{
    run_task(worker, task);
    drain(worker, 0);
}

/* Partly drains the queue during root scanning, to keep it short but leave tasks to steal. */
static void trim(const struct worker *worker)
{
    if (worker->queue->overflow.count == 0 &&
        deque_size_hint(worker->queue->deque) <= 2 * TRIM_TARGET + 1)
        return;
    uint64_t start = now_ns();
    drain(worker, TRIM_TARGET);
    worker->state->trim_ns += now_ns() - start;
}

static struct worker worker_of(struct engine *engine, struct thread_state *state)
{
    const struct g1 *g1 = (struct g1 *)engine;
    return (struct worker){state, g1->queues->queues[state->worker],
                           g1->fan_out.limit > 0 ? &g1->fan_out : NULL};
}

/* As in G1, an external root's target is copied at once, and a slot on a card is queued. */
static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    struct worker worker = worker_of(engine, state);
    for (size_t i = 0; i < count; i++) {
        if (view_contains(&state->view, slots[i])) {
            scan_slot(&worker, slots[i]);
        } else {
            evacuate_slot(&worker, slots[i]);
            trim(&worker);
        }
    }
    trim(&worker);
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    struct g1 *g1 = (struct g1 *)engine;
    struct worker worker = worker_of(engine, state);
    drain(&worker, 0);
    steal_until_terminated(g1->queues, g1->terminator, state->worker, run_stolen_task, &worker,
                           &state->work);
    state->engine_counters[COUNT_OVERFLOWED_TASKS] = worker.queue->overflowed;
    state->lost_tasks |= worker.queue->overflow.lost_items;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct g1 *g1 = (struct g1 *)engine;
    worker_of(engine, state).queue->overflowed = 0;
    state->labs.growth_limit = g1->boosts_labs ? state->heap->region_bytes / 2 : 0;
    state->labs.refills_per_growth = REFILLS_PER_BOOST;
    for (enum space space = 0; space < SPACE_COUNT; space++)
        state->labs.desired_bytes[space] =
            g1->fixed_lab_bytes ? g1->fixed_lab_bytes
                                : plab_sizing_bytes(&g1->sizing[space], g1->queues->count,
                                                    state->heap->region_bytes);
}

static void prepare(struct engine *engine)
{
    struct terminator *terminator = ((struct g1 *)engine)->terminator;
    terminator->type->reset(terminator);
}

static void adapt(struct engine *engine, const struct lab_stats totals[SPACE_COUNT],
                  const size_t region_end_waste_bytes[SPACE_COUNT])
{
    for (enum space space = 0; space < SPACE_COUNT; space++)
        plab_sizing_update(&((struct g1 *)engine)->sizing[space], &totals[space],
                           region_end_waste_bytes[space]);
}

static size_t memory_bytes(const struct engine *engine)
{
    return sizeof(struct g1) + queue_set_memory_bytes(((const struct g1 *)engine)->queues);
}

static void destroy(struct engine *engine)
{
    struct g1 *g1 = (struct g1 *)engine;
    if (g1->terminator)
        g1->terminator->type->destroy(g1->terminator);
    queue_set_destroy(g1->queues);
    free(g1);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct g1 *g1 = calloc(1, sizeof *g1);
    if (!g1)
        return NULL;
    g1->fixed_lab_bytes = options->lab_bytes;
    g1->boosts_labs = options->settings[SETTING_PLAB_GROWTH] > 0 && options->lab_bytes == 0;
    if (options->settings[SETTING_ARRAY_TASKS] > 0)
        g1->fan_out = fan_out_for(pool->size);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        g1->sizing[space] = plab_sizing_initial(space);

    const struct terminator_type *terminator =
        options->terminator ? options->terminator : &spin_master_terminator;
    g1->queues =
        queue_set_create(pool, options->deque_cells ? options->deque_cells : G1_DEQUE_CELLS);
    if (!g1->queues || !(g1->terminator = terminator->create(g1->queues))) {
        destroy(&g1->base);
        return NULL;
    }
    g1->queues->forgets_victims = options->settings[SETTING_VICTIM] > 0;
    return &g1->base;
}

static const struct engine_term victim_choices[] = {
    {"last", "the last that paid off, or a random one (JDK-8205921)"},
    {"random", "one of two random ones, as up to JDK 11"},
    {0},
};

static const struct engine_term array_task_choices[] = {
    {"single", "one at a time"},
    {"fan-out", "up to one for each worker, as from JDK 16 (JDK-8253237)"},
    {0},
};

static const struct engine_term plab_growth_choices[] = {
    {"none", "a size holds for the whole pause"},
    {"boost", "it doubles after every eighth refill, as from JDK 20 (JDK-8288966)"},
    {0},
};

const struct engine_type g1_engine = {
    .name = "g1",
    .summary = "JDK 14's G1: slot tasks on work-stealing deques, PLABs, array chunks",
    .uses_terminator = true,
    .counters =
        {
            [COUNT_ARRAY_CHUNKS] = {"array_chunks", "pieces in which long arrays were scanned"},
            [COUNT_OVERFLOWED_TASKS] = {"overflowed_tasks", "pushes that found the deque full"},
        },
    .settings =
        {
            [SETTING_VICTIM] = {"victim", "whose deque a thief tries (auto: last)", victim_choices},
            [SETTING_ARRAY_TASKS] = {"array_tasks",
                                     "the tasks that a long array has (auto: single)",
                                     array_task_choices},
            [SETTING_PLAB_GROWTH] = {"plab_growth",
                                     "how adaptive PLABs grow within a pause (auto: none)",
                                     plab_growth_choices},
        },
    .create = create,
    .memory_bytes = memory_bytes,
    .destroy = destroy,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = survivor_by_mark,
    .recover = remove_self_forwards,
    .flush = flush_labs,
    .adapt = adapt,
};

/*
 * G1's copy loop.
 *
 * A task is the address of a slot. Running it evacuates the slot's target, unless that is forwarded
 * already, updates the slot, and pushes the copy's own slots. A worker pops its newest task, so it
 * goes depth first. A thief steals the oldest, which tends to lead to a large part of the graph.
 */
#include "engine/g1/copy_loop.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"

enum {
    TRIM_TARGET = 64,          /* GCDrainStackTargetSize */
    COPY_PREFETCH_BYTES = 576, /* PrefetchCopyIntervalInBytes */
};

enum metadata { METADATA_FLAT, METADATA_HOTSPOT };

/* Calls function(layout, metadata, worker, ...), with both as compile-time constants. */
#define SPECIALISE_LOOP(function, worker, ...)                                          \
    ((worker)->klasses.base                                                             \
         ? SPECIALISE((worker)->state->view.layout, function, METADATA_HOTSPOT, worker, \
                      __VA_ARGS__)                                                      \
         : SPECIALISE((worker)->state->view.layout, function, METADATA_FLAT, worker, __VA_ARGS__))

/* Pushes the slot, and prefetches its target, if that is in the collection set. */
static ALWAYS_INLINE void scan_slot(struct layout layout, const struct g1_worker *worker,
                                    struct slot *slot)
{
    struct object *target = slot_load(layout, slot);
    if (!target)
        return;
    struct region_summary region = *view_summary(&worker->state->view, target);
    if (region.role != ROLE_EVACUATED) {
        note_reference(worker->state, slot, target, region);
        return;
    }
    __builtin_prefetch(target, 1);
    __builtin_prefetch((char *)target + 2 * (size_t)WORD_BYTES, 0);
    queue_push(worker->queue, slot);
}

static ALWAYS_INLINE void scan_elements(struct layout layout, const struct g1_worker *worker,
                                        struct array_chunk chunk)
{
    const struct slot *elements = (void *)((char *)chunk.array + first_slot_offset(layout, true));
    for (size_t i = chunk.start; i < chunk.end; i++)
        scan_slot(layout, worker, slot_at(layout, elements, i));
    worker->state->scanned_slots += chunk.end - chunk.start;
}

/*
 * Pushes an instance's fields last to first, so that they pop in order; an array's, first to last.
 */
static ALWAYS_INLINE void scan_object(struct layout layout, const struct g1_worker *worker,
                                      struct object *object, const struct object_class *class,
                                      uint32_t length)
{
    if (class->element_slots) {
        scan_elements(layout, worker, (struct array_chunk){object, 0, length});
        return;
    }
    size_t first = unlikely(class->is_weak) ? discover_weak_reference(worker->state, object) : 0;
    const struct slot *fields = (void *)((char *)object + first_slot_offset(layout, false));
    worker->state->scanned_slots += class->fixed_slots;
    for (size_t i = class->fixed_slots; i > first; i--)
        scan_slot(layout, worker, slot_at(layout, fields, i - 1));
}

static NOINLINE void scan_chunk(struct g1_worker *worker, struct array_chunk chunk)
{
    SPECIALISE(worker->state->view.layout, scan_elements, worker, chunk);
    array_chunk_scanned(&worker->arrays);
    worker->state->engine_counters[COUNT_ARRAY_CHUNKS]++;
}

/* The same order as scan_object(), by the class's reference maps. */
static ALWAYS_INLINE void scan_by_maps(struct layout layout, const struct g1_worker *worker,
                                       struct object *object, const struct klass *klass)
{
    for (const struct reference_map *map = klass->maps + klass->map_count; map-- > klass->maps;) {
        const struct slot *fields = (void *)((char *)object + map->offset);
        worker->state->scanned_slots += map->count;
        for (size_t i = map->count; i > 0; i--)
            scan_slot(layout, worker, slot_at(layout, fields, i - 1));
    }
}

typedef void instance_scanner(const struct g1_worker *worker, struct object *object,
                              const struct klass *klass);

#define DEFINE_INSTANCE_SCANNER(name, layout_kind)                                          \
    static void name(const struct g1_worker *worker, struct object *object,                 \
                     const struct klass *klass)                                             \
    {                                                                                       \
        scan_by_maps(fixed_layout(worker->state->view.layout, layout_kind), worker, object, \
                     klass);                                                                \
    }

DEFINE_INSTANCE_SCANNER(scan_wide_instance, LAYOUT_WIDE)
DEFINE_INSTANCE_SCANNER(scan_compressed_instance, LAYOUT_COMPRESSED)
DEFINE_INSTANCE_SCANNER(scan_compact_instance, LAYOUT_COMPACT)

static void scan_weak_reference(const struct g1_worker *worker, struct object *object,
                                const struct klass *klass)
{
    struct layout layout = worker->state->view.layout;
    bool is_discovered = discover_weak_reference(worker->state, object);
    scan_by_maps(layout, worker, object, klass);
    worker->state->scanned_slots++;
    if (!is_discovered)
        scan_slot(layout, worker, (void *)((char *)object + first_slot_offset(layout, false)));
}

/* HotSpot's dispatch table, for the kinds that are not arrays. */
static instance_scanner *const instance_scanners[LAYOUT_KINDS][KLASS_WEAK_REFERENCE + 1] = {
    [LAYOUT_WIDE] = {scan_wide_instance, scan_weak_reference},
    [LAYOUT_COMPRESSED] = {scan_compressed_instance, scan_weak_reference},
    [LAYOUT_COMPACT] = {scan_compact_instance, scan_weak_reference},
};

static ALWAYS_INLINE void scan_copy_by_klass(struct layout layout, struct g1_worker *worker,
                                             struct object *original, struct object *copy,
                                             const struct klass *klass)
{
    if (klass->layout_helper > 0) {
        instance_scanners[layout.kind][klass->kind](worker, copy, klass);
    } else if (klass->kind == KLASS_REFERENCE_ARRAY) {
        uint32_t length = *array_length_field(layout, original);
        if (length >= ARRAY_CHUNK)
            scan_chunk(worker, array_first_chunk(layout, &worker->arrays, original, copy));
        else
            scan_elements(layout, worker, (struct array_chunk){copy, 0, length});
    }
}

static NOINLINE uint64_t fail_to_evacuate(const struct g1_worker *worker, struct object *object,
                                          uint64_t mark)
{
    const struct heap_view *view = &worker->state->view;
    const struct object_class *class = &view->classes[class_index_with(view->layout, object, mark)];
    if (self_forward(worker->state, object, &mark))
        scan_object(view->layout, worker, object, class,
                    object_length(view->layout, class, object));
    return mark;
}

/*
 * Evacuates one object: allocate, race to forward, and copy only after winning. Returns the
 * forwarding pointer, which may be another worker's.
 */
static ALWAYS_INLINE uint64_t evacuate(struct layout layout, enum metadata metadata,
                                       struct g1_worker *worker, struct object *object,
                                       uint64_t mark, struct region_summary source)
{
    struct thread_state *state = worker->state;
    if (must_stay(state, object, mark))
        return fail_to_evacuate(worker, object, mark);

    uint32_t class_index = class_index_with(layout, object, mark);
    const struct object_class *class = &state->view.classes[class_index];
    const struct klass *klass =
        metadata == METADATA_HOTSPOT ? klass_decode(&worker->klasses, class_index) : NULL;
    uint32_t length = metadata == METADATA_FLAT ? object_length(layout, class, object) : 0;
    size_t bytes = metadata == METADATA_FLAT ? class_bytes(class, length)
                                             : size_given_klass(layout, klass, object);
    if (metadata == METADATA_HOTSPOT) { /* G1's region attributes do not hold these two */
        const struct region *from = region_of(state->heap, object);
        source.partition = from->partition;
        source.index = from->young_index;
    }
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

    if (metadata == METADATA_HOTSPOT)
        scan_copy_by_klass(layout, worker, object, copy.object, klass);
    else if (class->element_slots && length >= ARRAY_CHUNK)
        scan_chunk(worker, array_first_chunk(layout, &worker->arrays, object, copy.object));
    else
        scan_object(layout, worker, copy.object, class, length);
    return forwarding;
}

/* slot_needs_cards() as G1's post-write barrier finds it: from the slot's region itself. */
static ALWAYS_INLINE bool crosses_from_old_region(const struct thread_state *state,
                                                  const struct slot *slot,
                                                  const struct object *target)
{
    if (view_same_region(&state->view, slot, target) || !view_contains(&state->view, slot))
        return false;
    enum region_kind kind = region_of(state->heap, slot)->kind;
    return kind != REGION_EDEN && kind != REGION_SURVIVOR;
}

/*
 * Evacuates a slot's target and updates the slot. G1 first checks that the slot still points into
 * the collection set; here it must, because no slot is queued twice.
 */
static ALWAYS_INLINE void evacuate_slot(struct layout layout, enum metadata metadata,
                                        struct g1_worker *worker, struct slot *slot)
{
    const struct heap_view *view = &worker->state->view;
    struct object *target = slot_load(layout, slot);
    struct region_summary source = *view_summary(view, target);
    ASSERT(source.role == ROLE_EVACUATED);
    uint64_t mark = object_mark(target);
    uint64_t forwarding = mark_is_forwarded(mark)
                              ? forwarding_in(target, mark)
                              : evacuate(layout, metadata, worker, target, mark, source);
    bool needs_cards = metadata == METADATA_HOTSPOT
                           ? crosses_from_old_region(worker->state, slot, forwardee(forwarding))
                           : slot_needs_cards(view, slot);
    redirect(layout, worker->state, slot, needs_cards, forwarding);
}

static ALWAYS_INLINE void run_task(struct layout layout, enum metadata metadata,
                                   struct g1_worker *worker, void *task)
{
    if (unlikely((uintptr_t)task & PARTIAL_ARRAY_TAG))
        scan_chunk(worker, array_next_chunk(layout, &worker->arrays, task));
    else
        evacuate_slot(layout, metadata, worker, task);
}

static ALWAYS_INLINE void drain(struct layout layout, enum metadata metadata,
                                struct g1_worker *worker, unsigned keep)
{
    for (void *task; (task = queue_next(worker->queue, keep));)
        run_task(layout, metadata, worker, task);
}

void g1_drain(struct g1_worker *worker, unsigned keep)
{
    SPECIALISE_LOOP(drain, worker, keep);
}

static NOINLINE void run_one_task(struct g1_worker *worker, void *task)
{
    SPECIALISE_LOOP(run_task, worker, task);
}

void g1_run_stolen_task(void *worker, void *task)
{
    run_one_task(worker, task);
    g1_drain(worker, 0);
}

/* Partly drains the queue during root scanning, to keep it short but leave tasks to steal. */
static void trim(struct g1_worker *worker)
{
    if (worker->queue->overflow.count == 0 &&
        deque_size_hint(worker->queue->deque) <= 2 * TRIM_TARGET + 1)
        return;
    uint64_t start = now_ns();
    g1_drain(worker, TRIM_TARGET);
    worker->state->trim_ns += now_ns() - start;
}

static ALWAYS_INLINE void visit_slots(struct layout layout, struct g1_worker *worker,
                                      struct slot *const *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (view_contains(&worker->state->view, slots[i])) {
            scan_slot(layout, worker, slots[i]);
        } else {
            run_one_task(worker, slots[i]);
            trim(worker);
        }
    }
    trim(worker);
}

void g1_visit_slots(struct g1_worker *worker, struct slot *const *slots, size_t count)
{
    SPECIALISE(worker->state->view.layout, visit_slots, worker, slots, count);
}

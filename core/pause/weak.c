/*
 * Reference Processing and Weak Processing. A weak reference or weak root is updated if its target
 * survived, and cleared if it did not.
 */
#include "pause/steps.h"

#include "engine/references.h"
#include "heap/roots.h"

/* Updates or clears one weak slot. Returns false if the target died. */
static bool follow_or_clear(struct collector *collector, struct thread_state *state,
                            struct slot *slot)
{
    struct object *target = slot_load(state->view.layout, slot);
    if (view_summary(&state->view, target)->role == ROLE_EVACUATED) {
        target = collector->engine->type->survivor_of(state->heap, target);
        slot_store(state->view.layout, slot, target);
    }
    /* As in G1, a weak root keeps a humongous object from being reclaimed eagerly. */
    if (target && view_summary(&state->view, target)->role != ROLE_OPTIONAL)
        note_reference(state, slot, target, *view_summary(&state->view, target));
    return target != NULL;
}

/* Processes one worker's discovered references, and moves the cleared ones to the heap's list. */
static void process_discovered(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct thread_state *state = collector->states[worker];
    struct pointer_list *references = &state->discovered;
    const struct object_class *weak = &state->view.classes[CLASS_WEAK_REFERENCE];
    size_t cleared = 0;
    for (size_t i = 0; i < references->count; i++) {
        struct object *reference = references->items[i];
        if (follow_or_clear(collector, state, object_slot(state->view.layout, weak, reference, 0)))
            continue;
        /* A reference that was not copied may still move, if its region is compacted. */
        if (view_summary(&state->view, reference)->role == ROLE_EVACUATED)
            reference = collector->engine->type->survivor_of(state->heap, reference);
        references->items[cleared++] = reference;
    }
    times_add(worker_times(collector, worker), METRIC_DISCOVERED_REFERENCES, references->count);
    times_add(worker_times(collector, worker), METRIC_CLEARED_REFERENCES, cleared);
    references->count = 0;
    if (cleared == 0 || collector->heap->lost_metadata)
        return;
    /* Relaxed: see struct collector. */
    size_t first = atomic_fetch_add_explicit(&collector->cleared_references_end, cleared,
                                             memory_order_relaxed);
    for (size_t i = 0; i < cleared; i++)
        root_store(&collector->heap->cleared_references, first + i, references->items[i]);
}

void process_references(struct collector *collector)
{
    struct root_set *cleared = &collector->heap->cleared_references;
    /* Relaxed, here and below: see struct collector. */
    size_t discovered =
        atomic_load_explicit(&collector->discovered_references, memory_order_relaxed);
    if (discovered == 0)
        return;
    collector->heap->lost_metadata |= !root_set_reserve(cleared, discovered);
    atomic_init(&collector->cleared_references_end, cleared->count);
    run_for_each_state(collector, METRIC_REFERENCE_WORKERS, process_discovered,
                       discovered + collector->pool->size * ITEMS_PER_STATE);
    cleared->count = atomic_load_explicit(&collector->cleared_references_end, memory_order_relaxed);
}

static void process_weak_root_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct root_set *roots = &collector->heap->weak_roots;
    uint64_t start = now_ns(), dead = 0, total = 0;
    for (struct range range; claim_range(&collector->root_claim, roots->count, 1024, &range);) {
        for (size_t i = range.first; i < range.end; i++)
            if (root_load(roots, i))
                dead += !follow_or_clear(collector, collector->states[worker], root_slot(roots, i));
        total += range.end - range.first;
    }
    struct thread_times *times = worker_times(collector, worker);
    times_add(times, METRIC_DEAD_WEAK_ROOTS, dead);
    times_add(times, METRIC_WEAK_ROOTS, total);
    times_end_phase(times, METRIC_WEAK_ROOTS_NS, start);
}

void process_weak_roots(struct collector *collector)
{
    size_t count = collector->heap->weak_roots.count;
    claim_reset(&collector->root_claim);
    if (count > 0)
        run_sized(collector, METRIC_WEAK_ROOTS_WORKERS, process_weak_root_share, count);
}

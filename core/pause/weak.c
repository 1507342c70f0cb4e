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

/* Processes one worker's discovered references, and leaves only the cleared ones on its list. */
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
    references->count = cleared;
}

void process_references(struct collector *collector)
{
    struct heap *heap = collector->heap;
    size_t discovered = 0;
    for (unsigned worker = 0; worker < collector->pool->size; worker++)
        discovered += collector->states[worker]->discovered.count;
    run_for_each_state(collector, process_discovered, discovered);

    for (unsigned worker = 0; worker < collector->pool->size; worker++) {
        struct pointer_list *cleared = &collector->states[worker]->discovered;
        while (cleared->count > 0)
            heap->lost_metadata |=
                !root_set_add(&heap->cleared_references, pointer_list_pop(cleared));
    }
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
        run_sized(collector, process_weak_root_share, count);
}

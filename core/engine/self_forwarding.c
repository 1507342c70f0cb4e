/* Injecting evacuation failures, self-forwarding, and repairing the regions afterwards. */
#include "engine/self_forwarding.h"

#include "engine/references.h"

#include <math.h>

static void schedule_failure(struct thread_state *state, uint64_t at_object)
{
    state->fail_at_object = at_object;
    state->may_stay_from_object = state->has_pinned_regions ? 0 : at_object;
}

/*
 * Draws the number of copies until the next failure. For independent failures it is geometrically
 * distributed, so the copy loop needs only a comparison, not a random number.
 */
static void draw_next_failure(struct thread_state *state)
{
    double gap = log1p(-random_fraction(&state->random)) / log1p(-state->fail_rate);
    schedule_failure(state, gap < 0x1p62 ? state->copied_objects + (uint64_t)gap : UINT64_MAX);
}

void arm_failure_injection(struct thread_state *state, double rate, uint64_t seed)
{
    state->fail_rate = rate;
    state->random.state = mix_bits(seed) + state->worker;
    schedule_failure(state, UINT64_MAX);
    if (rate > 0)
        draw_next_failure(state);
}

bool take_injected_failure(struct thread_state *state)
{
    bool is_due = failure_is_due(state);
    if (is_due)
        draw_next_failure(state);
    return is_due;
}

void count_failed_object(struct thread_state *state, const struct object *object)
{
    ASSERT(view_summary(&state->view, object)->role == ROLE_EVACUATED);
    /* Relaxed, with recover_failed_regions(), which reads it after the phase. Loading first avoids
     * needless writes to a shared cache line. */
    atomic_bool *failed = &region_of(state->heap, object)->evacuation_failed;
    if (!atomic_load_explicit(failed, memory_order_relaxed))
        atomic_store_explicit(failed, true, memory_order_relaxed);
    state->failed_objects++;
    state->pinned_objects += is_pinned(state, object, class_of(&state->view, object));
    state->failed_bytes += object_bytes(&state->view, object);
}

bool self_forward(struct thread_state *state, struct object *object, uint64_t *mark)
{
    if (!is_pinned(state, object, class_with_mark(state, object, *mark)))
        take_injected_failure(state);
    bool retains = state->on_failure.retains_regions;
    uint64_t original = *mark, to_itself = forwarding_to_itself(object, retains);
    uint64_t bits = MARK_SELF_FORWARDED | (retains ? MARK_RETAINED : 0);
    bool by_bit = forwards_by_bit(state);
    if (!try_forward(object, mark, by_bit ? original | bits : to_itself))
        return false;
    *mark = to_itself;
    if (!by_bit)
        preserve_mark(&state->preserved_marks, object, original);
    if (state->on_failure.cleans_up_in_chunks)
        set_marked_shared(state->heap, object);
    count_failed_object(state, object);
    return true;
}

void keep_in_place(struct thread_state *state, struct object *object, size_t bytes, uint64_t mark)
{
    const struct heap_view *view = &state->view;
    object_set_mark(object, mark);
    record_block(state->heap, object, bytes);
    state->kept_bytes += bytes;
    const struct slot *first = slot_of_object(view, object, 0);
    for (size_t i = 0, count = object_slots(view, object); i < count; i++) {
        struct slot *slot = slot_at(view->layout, first, i);
        struct object *target = slot_load(view->layout, slot);
        if (target && view_summary(view, target)->tracked && !view_same_region(view, slot, target))
            remember_card(state, slot, view_summary(view, target)->young);
    }
}

/* The mark word that a self-forwarded object gets back. */
static uint64_t mark_after_failure(const struct thread_state *state, const struct object *object)
{
    return forwards_by_bit(state)
               ? object_mark(object) & ~(MARK_SELF_FORWARDED | MARK_RETAINED)
               : initial_mark(state->view.layout, object_class_index(state->view.layout, object));
}

void remove_self_forwards(struct thread_state *state, struct region *region)
{
    const struct heap_view *view = &state->view;
    char *gap = region->bottom, *top = region_top(region);
    for (char *at = gap; at < top;) {
        struct object *object = (void *)at, *survivor = forwarded_survivor(object);
        /* Of an object with a compact header that was evacuated, only the copy has the class. */
        bool lost_class = survivor && view->layout.kind == LAYOUT_COMPACT;
        size_t bytes = object_bytes(view, lost_class ? survivor : object);
        if (survivor == object) {
            if (gap < at)
                heap_fill(state->heap, gap, (size_t)(at - gap));
            keep_in_place(state, object, bytes, mark_after_failure(state, object));
            gap = at + bytes;
        }
        at += bytes;
    }
    if (gap < top)
        heap_fill(state->heap, gap, (size_t)(top - gap));
}

/* Fills from `gap` up to the next object that stayed, and returns that object, or else `top`. */
static char *fill_to_next_failed(struct heap *heap, char *gap, const char *top)
{
    char *next = next_marked(heap, gap, top);
    if (gap < next)
        heap_fill(heap, gap, (size_t)(next - gap));
    return next;
}

void remove_self_forwards_in_chunk(struct thread_state *state, const struct region *region,
                                   const char *start, size_t bytes)
{
    struct heap *heap = state->heap;
    const char *top = region_top(region);
    if (start >= top)
        return;
    const char *end = start + min_size(bytes, (size_t)(top - start));
    char *at = start == region->bottom ? fill_to_next_failed(heap, region->bottom, top)
                                       : next_marked(heap, start, end);
    while (at < end) {
        struct object *object = (void *)at;
        ASSERT(forwarded_survivor(object) == object);
        size_t size = object_bytes(&state->view, object);
        keep_in_place(state, object, size, mark_after_failure(state, object));
        at = fill_to_next_failed(heap, at + size, top);
    }
}

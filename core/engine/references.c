/* The out-of-line cases of scanning a slot: tracked targets, and weak references. */
#include "engine/references.h"

void mark_refinement_card(struct thread_state *state, uint32_t card, bool is_to_young)
{
    /* Relaxed, with other workers here: the next pause scans the card whichever value wins, and the
     * end of the phase publishes it. Workers that race both count the card, so the counts may be a
     * little high. */
    uint8_t *value = &state->heap->refinement_cards[card];
    if (__atomic_load_n(value, __ATOMIC_RELAXED) != CARD_CLEAN)
        return;
    __atomic_store_n(value, is_to_young ? CARD_TO_YOUNG : CARD_DIRTY, __ATOMIC_RELAXED);
    ++*(is_to_young ? &state->marked_to_young_cards : &state->marked_dirty_cards);
}

void note_tracked_reference(struct thread_state *state, struct slot *slot, struct object *target)
{
    const struct heap_view *view = &state->view;
    if (view_same_region(view, slot, target))
        return;

    const struct region_summary *region = view_summary(view, target);
    if (region->role == ROLE_OPTIONAL) {
        pointer_list_push(&state->optional_slots[region->index], slot);
    } else if (region->role == ROLE_RECLAIM_CANDIDATE) {
        /* Relaxed, with reclaim_humongous(), which reads it after the phase. Loading first avoids
         * needless writes to a shared cache line. */
        atomic_bool *reached = &region_of(state->heap, target)->reached;
        if (!atomic_load_explicit(reached, memory_order_relaxed))
            atomic_store_explicit(reached, true, memory_order_relaxed);
    }
    if (slot_needs_cards(view, slot))
        remember_card(state, slot, region->young);
}

size_t discover_weak_reference(struct thread_state *state, struct object *reference)
{
    /* The header is not read, as the reference may be forwarded to itself. */
    struct layout layout = state->view.layout;
    struct object *referent =
        slot_load(layout, (void *)((char *)reference + first_slot_offset(layout, false)));
    if (!referent || view_summary(&state->view, referent)->role != ROLE_EVACUATED)
        return 0;
    pointer_list_push(&state->discovered, reference);
    return 1;
}

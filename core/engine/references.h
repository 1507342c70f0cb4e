/* What every engine owes a slot, besides evacuating its target. */
#pragma once

#include "engine/forwarding.h"

/* Slots in roots and in young regions are found again without a card. */
static inline bool slot_needs_cards(const struct heap_view *view, const struct slot *slot)
{
    return view_contains(view, slot) && !view_summary(view, slot)->young;
}

/* As in G1, the only filter against duplicates is the worker's previous card. */
static inline void log_card(struct thread_state *state, const struct slot *slot)
{
    uint32_t card = card_of(state->heap, slot);
    if (card != state->last_logged_card) {
        state->last_logged_card = card;
        card_log_add(&state->logged_cards, card, state->heap->card_buffer_capacity);
    }
}

/* Points a slot at its target's new place. Old destinations are not tracked, and survivors are. */
static ALWAYS_INLINE void redirect(struct thread_state *state, struct slot *slot, bool needs_cards,
                                   uint64_t forwarding)
{
    slot_store(slot, forwardee(forwarding));
    if (needs_cards && (forwarding & MARK_COPY_IS_YOUNG))
        log_card(state, slot);
}

void note_tracked_reference(struct thread_state *state, struct slot *slot, struct object *target);

/* For a slot whose target is not being evacuated. Only tracked regions can have a role. */
static ALWAYS_INLINE void note_reference(struct thread_state *state, struct slot *slot,
                                         struct object *target, struct region_summary region)
{
    if (unlikely(region.tracked))
        note_tracked_reference(state, slot, target);
}

/*
 * For a weak reference that has just been evacuated. If its referent's fate is open, the reference
 * is set aside until the copying is over. Returns how many slots the scan must skip.
 */
size_t discover_weak_reference(struct thread_state *state, struct object *reference);

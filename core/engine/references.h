/*
 * What every engine must do for a slot besides evacuating its target: log its card for the
 * remembered sets, save it for an optional increment, keep a humongous target alive, and discover
 * weak references.
 */
#pragma once

#include "engine/forwarding.h"

/* True for a slot in an old or humongous region. Roots and young regions are always scanned. */
static inline bool slot_needs_cards(const struct heap_view *view, const struct slot *slot)
{
    return view_contains(view, slot) && !view_summary(view, slot)->young;
}

void mark_refinement_card(struct thread_state *state, uint32_t card, bool is_to_young);

/*
 * Logs a slot's card for redirtying or, with two card tables, marks it in the refinement table. As
 * in G1, only a repeat of the last card is kept out of the log.
 */
static inline void remember_card(struct thread_state *state, const struct slot *slot,
                                 bool is_to_young)
{
    uint32_t card = card_of(state->heap, slot);
    if (card != state->last_logged_card) {
        state->last_logged_card = card;
        if (has_two_card_tables(state->heap))
            mark_refinement_card(state, card, is_to_young);
        else
            card_log_add(&state->logged_cards, card, state->heap->card_buffer_capacity);
    }
}

/*
 * Updates a slot to its target's forwardee, and logs its card if it is now an old-to-young
 * reference. A reference to an old copy needs no card, because old destinations are untracked.
 * `forwarding` is a forwarding pointer: pass a loaded mark through forwarding_in() first.
 */
static ALWAYS_INLINE void redirect(struct layout layout, struct thread_state *state,
                                   struct slot *slot, bool needs_cards, uint64_t forwarding)
{
    ASSERT((forwarding & MARK_STATE_MASK) == MARK_FORWARDED);
    slot_store(layout, slot, forwardee(forwarding));
    if (needs_cards && (forwarding & MARK_COPY_IS_YOUNG))
        remember_card(state, slot, true);
}

void note_tracked_reference(struct thread_state *state, struct slot *slot, struct object *target);

/*
 * Handles a slot whose target is outside the collection set. Optional regions and eager-reclaim
 * candidates are always tracked, so one test covers them too.
 */
static ALWAYS_INLINE void note_reference(struct thread_state *state, struct slot *slot,
                                         struct object *target, struct region_summary region)
{
    if (unlikely(region.tracked))
        note_tracked_reference(state, slot, target);
}

/*
 * Reference discovery, for a weak reference that has just been evacuated. If its referent is in the
 * collection set, the reference is listed for Reference Processing, and the scan must not trace the
 * referent. Returns how many leading slots to skip: 1 or 0.
 */
size_t discover_weak_reference(struct thread_state *state, struct object *reference);

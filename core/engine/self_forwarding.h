/*
 * Evacuation failure, G1's way. An object with nowhere to go is forwarded to itself and scanned
 * where it is. Its region stays, as an old one, and is made walkable again after the copying.
 */
#pragma once

#include "engine/forwarding.h"
#include "heap/preserved_marks.h"

/* Arms the injector at the start of a pause. A rate of 0 turns it off. */
void arm_failure_injection(struct thread_state *state, double rate, uint64_t seed);

/* If so, the copy must go through self_forward() instead. */
static inline bool failure_is_due(const struct thread_state *state)
{
    return unlikely(state->copied_objects == state->fail_at_object);
}

/* The same, but it also draws the next. */
bool take_injected_failure(struct thread_state *state);

/* For any engine, once for each object that is not copied: its region is kept. */
void count_failed_object(struct thread_state *state, const struct object *object);

/* And for its recover(): gives such an object its mark, its block offsets and its cards. */
void keep_in_place(struct thread_state *state, struct object *object, size_t bytes, uint64_t mark);

/* True if we won and must scan the object. Either way `*mark` becomes its forwarding. */
bool self_forward(struct thread_state *state, struct object *object, uint64_t *mark);

/*
 * The engines' recover(). Objects that stayed get a fresh mark and cards for their references;
 * everything between them becomes filler. Marks that held a hash are put back by the pause.
 */
void remove_self_forwards(struct thread_state *state, struct region *region);

/*
 * Finds the reference that a pause has changed, for the verifier's message. The digest tells only
 * that one has. These take a finished walk of the heap after the pause, and are slow.
 */
#pragma once

#include "heap/graph_digest.h"

struct reference_name {
    char text[200];
};

/*
 * The first reference that differs, as in "slot 1 of the object at 0x2000 is null, but referred to
 * the object then at 0x40". It looks at the roots, and then at the slots of the first `holders`
 * objects, which must have kept their sizes. False if none differs.
 */
bool find_changed_strong_reference(const struct graph_digest *before, const struct graph_walk *walk,
                                   size_t holders, struct reference_name *name);

/* The same for weak roots and referents, where no strong reference differs. */
bool find_changed_weak_reference(const struct graph_digest *before, const struct graph_walk *walk,
                                 struct reference_name *name);

/* A referent that was cleared, though its reference is not enqueued. Spoils the walk's numbers. */
bool find_unqueued_reference(const struct graph_digest *before, struct graph_walk *walk,
                             struct reference_name *name);

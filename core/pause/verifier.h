/*
 * The verifier: checks that one pause did all that it owes. It knows the object layout, the plan
 * and the record, and nothing of how any engine copies. docs/method.md lists the checks.
 *
 * Both calls go through the whole heap and leave the caches cold, so do not time that pause.
 */
#pragma once

#include "heap/graph_digest.h"
#include "pause/collector.h"

struct region_before {
    enum region_kind kind;
    char *top;
    uint64_t floating_bytes; /* of a young region: see graph_walk_add_floating() */
};

/* The heap as it was before the pause. Start with all zeros. */
struct verifier {
    struct graph_digest graph;
    struct graph_walk walk; /* where each of the digest's objects was */
    struct region_before *regions;
    uint64_t floating_bytes_by_age[MAX_AGE + 1];
};

/* Notes the heap, which must be sound, and poisons its free space. Replaces any earlier notes. */
bool verifier_before_pause(struct verifier *verifier, struct heap *heap, struct evac_error *error);

/* `plan` and the collector's record are read only if `kind` is an evacuation. */
bool verifier_after_pause(const struct verifier *verifier, const struct collector *collector,
                          enum pause_kind kind, const struct plan *plan, struct evac_error *error);

/* Does nothing: it is where to break in a debugger, with the heap as the pause left it. */
void verification_failed(const struct heap *heap, const char *message);

void verifier_release(struct verifier *verifier);

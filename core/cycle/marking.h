/*
 * Marking finds the live old objects; heap/marks.h states its invariant. G1 marks on concurrent
 * threads. Here marking runs in increments between the mutator's steps, and young pauses may come
 * between any two increments.
 *
 *     marking_start()    in a pause: sets TAMS, and marks from the roots
 *     marking_trace()    increments, until it returns true
 *     marking_finish()   the remark pause
 *     marking_scrub()    increments, until it returns true
 *     marking_end()      after the cleanup pause, or to abandon the cycle at any time
 */
#pragma once

#include "heap/marks.h"

struct marking {
    struct heap *heap;
    struct pointer_list stack; /* marked, and not yet scanned */
    /* discovered weak references, whose referents were not traced */
    struct pointer_list references;
    struct pointer_list root_regions; /* survivor and retained regions still to scan */
    size_t next_to_scrub;
};

enum marking_scope {
    MARK_OLD, /* just after an evacuation pause: survivor and retained regions count as roots */
    MARK_ALL, /* for a full collection */
};

void marking_start(struct marking *marking, enum marking_scope scope);

/* Finishes root region scanning. Call it before an evacuation pause, which moves the survivors. */
void marking_scan_survivors(struct marking *marking);

/* Scans about `bytes` of objects. True when nothing is left to trace. */
bool marking_trace(struct marking *marking, size_t bytes);

/*
 * Completes the trace, and clears weak references and weak roots to dead objects. False if memory
 * ran out at any time in the cycle.
 */
bool marking_finish(struct marking *marking);

/*
 * Scrubs about `bytes` of old regions. Dead objects become fillers, so that no card scan meets a
 * dangling reference, and live objects' references are added to the remembered sets of tracked
 * regions. True when all regions are done.
 */
bool marking_scrub(struct marking *marking, size_t bytes);

/* Frees the regions without a live object, and returns how many. */
uint32_t marking_free_dead_regions(struct marking *marking);

void marking_end(struct marking *marking);

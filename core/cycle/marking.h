/*
 * Finding the live old objects (heap/marks.h has the invariant). It runs in increments between the
 * mutator's steps, where G1 has threads of its own, and young pauses may come between any two.
 *
 *     marking_start()    in a pause: takes the snapshot, and marks from the roots
 *     marking_trace()    increments, until it returns true
 *     marking_finish()   the remark pause
 *     marking_scrub()    increments, until it returns true
 *     marking_end()      after the cleanup pause, or to give up at any time
 */
#pragma once

#include "heap/marks.h"

struct marking {
    struct heap *heap;
    struct pointer_list stack;      /* marked, and not yet scanned */
    struct pointer_list references; /* weak ones, marked without their referents */
    size_t survivors_left;          /* the first so many young regions are roots, not yet scanned */
    size_t next_to_scrub;
};

enum marking_scope {
    MARK_OLD, /* just after an evacuation pause: its survivors count as roots */
    MARK_ALL, /* for a full collection */
};

void marking_start(struct marking *marking, enum marking_scope scope);

/* The next evacuation pause moves the survivors, so it must wait for this. */
void marking_scan_survivors(struct marking *marking);

/* Scans objects of about so many bytes. */
bool marking_trace(struct marking *marking, size_t bytes);

/* Clears what refers weakly to the dead. False if memory ran out at any time since the start. */
bool marking_finish(struct marking *marking);

/*
 * Turns the dead objects in about so many bytes of regions into fillers, so that no card scan meets
 * a stale pointer, and files the references of the live ones in the tracked regions' sets.
 */
bool marking_scrub(struct marking *marking, size_t bytes);

/* Frees the regions without a live object, and returns how many. */
uint32_t marking_free_dead_regions(struct marking *marking);

void marking_end(struct marking *marking);

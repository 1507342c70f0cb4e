/*
 * The regions that a pause copies into: G1's GC alloc regions. All workers share one current old
 * region, and one current survivor region for each partition. They take PLABs and large objects
 * from these by advancing `top` with a CAS.
 */
#pragma once

#include "heap/heap.h"

enum space { SPACE_SURVIVOR, SPACE_OLD, SPACE_COUNT };

struct destination {
    CACHE_ALIGNED _Atomic(struct region *) current;
};

struct destinations {
    struct heap *heap;
    struct destination survivor[MAX_PARTITIONS];
    struct destination old;
    CACHE_ALIGNED atomic_bool exhausted[SPACE_COUNT]; /* no further region can be had */

    CACHE_ALIGNED pthread_mutex_t lock; /* guards changes of region, and the fields below */
    uint32_t survivor_regions_left;
    struct pointer_list regions; /* every region that this pause has allocated in */
    size_t used_before;          /* bytes already used in the retained old region */
    size_t end_waste_bytes[SPACE_COUNT];
};

/* A range of bytes in a region. `start` is NULL if the allocation failed. */
struct extent {
    char *start;
    size_t bytes;
};

void destinations_init(struct destinations *destinations, struct heap *heap);
void destinations_release(struct destinations *destinations);

/* Call at the start of a pause, once the collection set is chosen. */
void destinations_open(struct destinations *destinations, uint32_t max_survivor_regions);

/* Thread-safe. Allocates `desired` bytes, or as few as `minimum` at the end of a region. */
struct extent destinations_allocate(struct destinations *destinations, enum space space,
                                    unsigned partition, size_t minimum, size_t desired);

/* Retains the current old region for the next pause. Returns the bytes that this pause used. */
size_t destinations_close(struct destinations *destinations);

/*
 * The regions that a pause copies into. All workers share one current survivor region for each
 * partition and one current old region, and take pieces of them by moving `top` with a CAS.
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
    CACHE_ALIGNED atomic_bool exhausted[SPACE_COUNT];

    CACHE_ALIGNED pthread_mutex_t lock; /* for changing regions, and for all that follows */
    uint32_t survivor_regions_left;
    struct pointer_list regions; /* all that this pause has allocated in */
    size_t used_before;          /* of the old region that was carried over */
    size_t end_waste_bytes[SPACE_COUNT];
};

/* A piece of a region; `start` is NULL if there was none. */
struct extent {
    char *start;
    size_t bytes;
};

void destinations_init(struct destinations *destinations, struct heap *heap);
void destinations_release(struct destinations *destinations);

/* At the start of a pause, once the collection set is marked. */
void destinations_open(struct destinations *destinations, uint32_t max_survivor_regions);

/* Any worker. The piece is shorter than `desired` where a region ends. */
struct extent destinations_allocate(struct destinations *destinations, enum space space,
                                    unsigned partition, size_t minimum, size_t desired);

/* Keeps the old region for the next pause. Returns how much the regions' free space has dropped. */
size_t destinations_close(struct destinations *destinations);

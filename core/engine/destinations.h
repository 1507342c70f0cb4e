/*
 * The regions that a pause copies into: G1's GC alloc regions. Each partition has a current
 * survivor region and a current old region. Workers take PLABs and large objects from these by
 * advancing `top` with a CAS. Each has its own lock, which is taken only to replace it.
 */
#pragma once

#include "heap/heap.h"

enum space { SPACE_SURVIVOR, SPACE_OLD, SPACE_COUNT };

/* One space on one partition. */
struct destination {
    CACHE_ALIGNED _Atomic(struct region *) current;
    atomic_uint lock;      /* see wait_or_lock() */
    atomic_bool exhausted; /* no further region can be had */

    CACHE_ALIGNED _Atomic uint64_t waits;
    _Atomic uint64_t spills;
    /* The lock guards the rest. */
    uint64_t acquisitions;
    struct pointer_list taken; /* the regions that it took in this pause */
    size_t end_waste_bytes;
    uint64_t expand_ns;
};

struct destinations {
    struct heap *heap;
    unsigned count[SPACE_COUNT];
    uint32_t max_survivor_regions;
    struct destination of[SPACE_COUNT][MAX_NODES];
    CACHE_ALIGNED _Atomic uint32_t survivor_requests;

    /* From destinations_gather() on, these describe the whole pause. */
    CACHE_ALIGNED struct pointer_list regions; /* every region that it has allocated in */
    size_t end_waste_bytes[SPACE_COUNT];
    uint64_t lock_acquisitions;
    uint64_t lock_waits;
    uint64_t spills;
    /* By partition. These are complete after destinations_close(). */
    uint64_t used_before[MAX_PARTITIONS]; /* in the retained old regions */
    uint64_t copied_bytes[MAX_PARTITIONS];
};

/* With `shares_old`, all nodes promote into one region. So they do with split memory. */
void destinations_init(struct destinations *destinations, struct heap *heap, bool shares_old);
void destinations_release(struct destinations *destinations);

/* Call at the start of a pause, once the collection set is chosen. */
void destinations_open(struct destinations *destinations, uint32_t max_survivor_regions);

/*
 * Thread-safe. Allocates `desired` bytes, or as few as `minimum` at the end of a region. They lie
 * in the young partition `partition` unless that is full, which counts as a spill, or all nodes
 * share the old region. `start` is NULL if there is no room.
 */
struct extent destinations_allocate(struct destinations *destinations, enum space space,
                                    unsigned partition, size_t minimum, size_t desired);

/* After the copying: enters the new regions in the heap's lists and counts, and adds up totals. */
void destinations_gather(struct destinations *destinations);

/*
 * Then, once all buffers are retired: retains the current old regions for the next pause. Returns
 * the bytes that this pause used.
 */
size_t destinations_close(struct destinations *destinations);

/*
 * Local allocation buffers (G1's PLABs). Each is one worker's private part of a destination region,
 * in which it allocates copies by bumping a pointer.
 *
 * Invariant: every byte that a worker takes holds a copy, or counts as exactly one kind of waste:
 *
 *     allocated + direct = copied + wasted + unused + undo_waste
 */
#pragma once

#include "engine/destinations.h"

/* A zeroed struct is an empty buffer. */
struct lab {
    char *top;
    char *end; /* lab_reserve_bytes() short of the real end */
};

/* What a PLAB holds back, so that a filler always fits. With compact headers any gap takes one. */
static ALWAYS_INLINE size_t lab_reserve_bytes(struct layout layout)
{
    return min_object_bytes(layout) > WORD_BYTES ? min_object_bytes(layout) : 0;
}

struct lab_stats {
    uint64_t allocated_bytes;  /* of all buffers */
    uint64_t direct_bytes;     /* of objects too large for a buffer, placed on their own */
    uint64_t wasted_bytes;     /* tails of the buffers that were replaced */
    uint64_t unused_bytes;     /* tails of the last buffers */
    uint64_t undo_waste_bytes; /* direct allocations that lost the race to forward */
    uint64_t refills;
    uint64_t direct_allocations;
};

static inline uint64_t lab_taken_bytes(const struct lab_stats *stats)
{
    return stats->allocated_bytes + stats->direct_bytes;
}

/* One worker's buffers. */
struct labs {
    struct lab old;
    struct lab survivor[MAX_PARTITIONS];
    struct destinations *destinations;
    size_t desired_bytes[SPACE_COUNT];
    size_t growth_limit; /* the desired size grows in a pause, up to this */
    /* Refills between doublings. With 0 the size follows the bytes taken instead, which bounds the
     * waste however little the worker copies. */
    unsigned refills_per_growth;
    unsigned tenuring_threshold; /* the plan's, or 0 once the survivor space is full */
    bool old_is_full;
    struct lab_stats stats[SPACE_COUNT];
};

/* MinTLABSize, and the largest reserve. */
#define MIN_LAB_BYTES (2 * KIB + 2 * (size_t)WORD_BYTES)

static inline struct lab *lab_for(struct labs *labs, enum space space, unsigned partition)
{
    return space == SPACE_OLD ? &labs->old : &labs->survivor[partition];
}

static inline bool lab_has_room(const struct lab *lab, size_t bytes)
{
    return bytes <= (uintptr_t)lab->end - (uintptr_t)lab->top;
}

static inline struct object *lab_take(struct lab *lab, size_t bytes)
{
    ASSERT(lab->top && lab_has_room(lab, bytes));
    void *memory = lab->top;
    lab->top += bytes;
    return memory;
}

/* Shortens a buffer's size, if a run of objects of `bytes` would leave over 1/64 of it as a tail.
 */
size_t labs_fit_size(const struct labs *labs, size_t desired, size_t bytes);

/* The space allocated for a copy. `object` is NULL if the heap is full. */
struct allocation {
    struct object *object;
    enum space space;
};

/* For an object that does not fit its PLAB. If the survivor space is full, it is promoted. */
struct allocation labs_allocate_slowly(struct labs *labs, enum space space, unsigned partition,
                                       size_t bytes);

static ALWAYS_INLINE struct allocation labs_allocate(struct labs *labs, enum space space,
                                                     unsigned partition, size_t bytes)
{
    struct lab *lab = lab_for(labs, space, partition);
    if (likely(lab_has_room(lab, bytes)))
        return (struct allocation){lab_take(lab, bytes), space};
    return labs_allocate_slowly(labs, space, partition, bytes);
}

/* Undoes the latest allocation, after losing the race to forward. */
void labs_undo(struct labs *labs, struct allocation allocation, unsigned partition, size_t bytes);

/*
 * For an engine that fills several buffers at once: retires `piece`, and replaces it with a part of
 * the PLAB that has `desired` bytes, or at least room for `bytes`. False if no PLAB has that.
 */
bool labs_carve(struct labs *labs, enum space space, unsigned partition, struct lab *piece,
                size_t bytes, size_t desired);

/* Retires such a piece at the end of the pause. */
void labs_retire_carved(struct labs *labs, enum space space, struct lab *piece);

/* Retires all of a worker's PLABs, at the end of the pause. */
void labs_retire(struct labs *labs);

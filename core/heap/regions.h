/*
 * Taking and freeing regions. Except for region_claim(), only one thread may do so at a time: the
 * mutator or the pause's coordinator. A partition's free list is its range of the free bitmap.
 */
#pragma once

#include "heap/heap.h"

/*
 * Takes a free region, from `partition` if possible, else from the next partition that may hold
 * this kind. Expands the heap only if no committed region is free. NULL if the heap is full.
 */
struct region *region_take(struct heap *heap, enum region_kind kind, unsigned partition);

/*
 * The two halves of region_take(). Any number of workers may claim at once, with no lock; each adds
 * the time that it spent touching new pages to its own `expand_ns`. Afterwards, one thread must
 * enter every claimed region in the heap's counts and its young list.
 */
struct region *region_claim(struct heap *heap, enum region_kind kind, unsigned partition,
                            uint64_t *expand_ns);
void region_enter(struct heap *heap, struct region *region);

/* Takes `count` contiguous regions for a humongous object. Returns the first, or NULL. */
struct region *region_take_run(struct heap *heap, size_t count);

/* During heap creation: adds a region to the free ones. */
void region_add(struct heap *heap, struct region *region);

/* Frees a region. Its cards must be clean, and the caller removes it from the young list. */
void region_free(struct heap *heap, struct region *region);

/* Makes a region old and untracked, in place, and drops its remembered set. */
void region_make_old(struct heap *heap, struct region *region);

/*
 * The same for a region where evacuation has just failed, but it stays tracked: the cards that the
 * pause logged refill its remembered set. Marking takes it as all live, like a survivor region, so
 * it can be collected even during a marking cycle.
 */
void region_retain(struct heap *heap, struct region *region);

/*
 * Region pinning (JEP 423), for native code that holds the address of a primitive array. Until each
 * pin is released, no pause frees the region or moves a primitive array in it. A humongous array is
 * pinned by its first region. Call these between pauses.
 */
void region_pin(struct heap *heap, struct region *region);
void region_unpin(struct heap *heap, struct region *region);

/* True if the mutator or the next pause may put more objects in this old region. */
static inline bool region_is_open_old(const struct heap *heap, const struct region *region)
{
    bool is_open = region == heap->old;
    for (unsigned i = 0; i < heap->partition_count; i++)
        is_open |= region == heap->partitions[i].retained_old;
    return is_open;
}

/* Ends that, for one region or for all. */
void region_close_old(struct heap *heap, const struct region *region);
void heap_close_old_regions(struct heap *heap);

enum { MAX_SIDE_TABLES = 4 };

/* These regions' parts of the card tables, the mark bitmap and the block offsets. Counts them. */
size_t side_tables_of(const struct heap *heap, size_t first_region, size_t end_region,
                      struct extent tables[MAX_SIDE_TABLES]);

/* Commits a region and its part of the side tables, by touching their pages. */
void region_touch(const struct heap *heap, const struct region *region);

/* A region's used bytes. A humongous region counts as full, as in G1. */
static inline size_t region_footprint(const struct heap *heap, const struct region *region)
{
    return region->humongous ? heap->region_bytes : region_used_bytes(region);
}

size_t heap_used_bytes(const struct heap *heap);

static inline uint32_t heap_count_regions(const struct heap *heap, enum region_kind kind)
{
    return heap->regions_by_kind[kind];
}

/* The number of committed regions. */
uint32_t heap_capacity_regions(const struct heap *heap);

/* Commits up to `regions` more regions, round-robin over the partitions. */
void heap_expand(struct heap *heap, uint32_t regions);

/* True with split memory, where old regions have a partition of their own. */
static inline bool heap_is_split(const struct heap *heap)
{
    return heap->partition_count > heap->young_partition_count;
}

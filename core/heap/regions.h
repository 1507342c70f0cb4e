/*
 * Taking and freeing regions. One thread at a time: the mutator, the pause's coordinator, or the
 * worker that holds the destinations' lock.
 */
#pragma once

#include "heap/heap.h"

/*
 * A free region of `partition`, or else of the next partition that may hold this kind; NULL if
 * there is none. The heap expands only when no region with pages is left.
 */
struct region *region_take(struct heap *heap, enum region_kind kind, unsigned partition);

/* The first of `count` adjacent regions, now humongous; NULL if there is no such run. */
struct region *region_take_run(struct heap *heap, size_t count);

/* While the heap is made: counts a new region, as a free one. */
void region_add(struct heap *heap, struct region *region);

/* Its cards must be clean, and the caller takes it off the young list. */
void region_free(struct heap *heap, struct region *region);

/* Makes a region old where it stands, forgetting who refers to it. */
void region_make_old(struct heap *heap, struct region *region);

/* Gives pages to a region and to its part of the side tables. */
void region_touch(const struct heap *heap, const struct region *region);

/* Its used bytes, except that a humongous region counts whole, as in G1. */
static inline size_t region_footprint(const struct heap *heap, const struct region *region)
{
    return region->humongous ? heap->region_bytes : region_used_bytes(region);
}

size_t heap_used_bytes(const struct heap *heap);

static inline uint32_t heap_count_regions(const struct heap *heap, enum region_kind kind)
{
    return heap->regions_by_kind[kind];
}

/* The regions that have pages. */
uint32_t heap_capacity_regions(const struct heap *heap);

/* Gives pages to so many more, in each partition in turn. */
void heap_expand(struct heap *heap, uint32_t regions);

/* Whether old regions have a partition of their own. */
static inline bool heap_is_split(const struct heap *heap)
{
    return heap->partition_count > heap->young_partition_count;
}

/*
 * Merge Per-Thread State: adding up what the workers counted.
 *
 * Every state has a counter for every young region, so the merge costs workers x regions, however
 * little was copied (JDK-8150629). Since JDK-8228609, G1 takes its copied bytes from this sum.
 */
#pragma once

#include "engine/thread_state.h"
#include "platform/claim.h"

/*
 * The layout of surviving_bytes[]. Counters are grouped by the source region's partition: first one
 * for all its old regions, then one for each young region. The merge thus yields copied bytes by
 * source node, at no cost to the copy loop.
 */
struct counter_layout {
    unsigned partition_count;
    size_t partition_start[MAX_PARTITIONS + 1];
};

static inline size_t layout_counters(const struct counter_layout *layout)
{
    return layout->partition_start[layout->partition_count];
}

/* The sum of the part of some states whose size does not depend on the number of regions. */
struct state_sums {
    uint64_t age_bytes[MAX_AGE + 1]; /* the age table */
    struct lab_stats labs[SPACE_COUNT];
    uint64_t engine_counters[SUMMED_COUNTERS];
    struct card_log logged_cards;
};

struct merge {
    struct thread_state *const *states;
    size_t state_count;
    struct counter_layout layout;

    uint64_t *surviving_bytes;             /* indexed as `layout` says */
    _Atomic uint64_t *copied_by_partition; /* by state, then partition */
    struct state_sums sums;
    struct partial_merge *partials; /* for the parallel merge: one for each worker */
};

bool merge_init(struct merge *merge, struct thread_state *const *states, size_t state_count,
                size_t counter_capacity, unsigned partition_count, unsigned most_workers);
void merge_release(struct merge *merge);

/* Call before each merge. It clears `copied_by_partition`, a statistic that no JVM keeps. */
void merge_clear(struct merge *merge);

/* Merges on the calling thread, one state after another, as every G1 so far does. */
void merge_serially(struct merge *merge);

/*
 * The states and their counters form a table, which the parallel merge cuts into columns, and if
 * that leaves workers over, each column into rows. Each worker adds up one tile.
 */
struct merge_tile {
    struct range states, counters;
    unsigned column, columns;
    unsigned row, rows; /* in this column */
};

/* For at most as many workers as there are states times pages of counters. */
struct merge_tile merge_tile_of(size_t states, size_t counters, unsigned workers, unsigned rank);

/* Merges on that many of the pool's workers, or on fewer if some would have no tile. */
void merge_in_parallel(struct merge *merge, struct pool *pool, unsigned workers);

/* After a merge: the bytes that one worker copied out of one partition. */
uint64_t merged_copied_bytes(const struct merge *merge, size_t state, unsigned partition);

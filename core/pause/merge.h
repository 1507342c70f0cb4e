/*
 * Merge Per-Thread State: adding up what the workers counted.
 *
 * Every state has a counter for every young region, so the cost is workers x regions however little
 * was copied (JDK-8150629). Since JDK-8228609 this is where G1 learns how many bytes it copied.
 */
#pragma once

#include "engine/thread_state.h"

/*
 * Survivor counters are grouped by the source region's partition: one for all its old regions, then
 * one for each young one. Copied bytes by node thus fall out of the merge at no cost to the copy
 * loop.
 */
struct counter_layout {
    unsigned partition_count;
    size_t partition_start[MAX_PARTITIONS + 1];
};

static inline size_t layout_counters(const struct counter_layout *layout)
{
    return layout->partition_start[layout->partition_count];
}

struct merge {
    struct thread_state *const *states;
    size_t state_count;
    struct counter_layout layout;

    uint64_t *surviving_bytes;             /* by counter */
    _Atomic uint64_t *copied_by_partition; /* by state, then partition */
    uint64_t age_bytes[MAX_AGE + 1];
    struct lab_stats labs[SPACE_COUNT];
    uint64_t engine_counters[SUMMED_COUNTERS];
    struct card_log logged_cards;
};

bool merge_init(struct merge *merge, struct thread_state *const *states, size_t state_count,
                size_t counter_capacity, unsigned partition_count);
void merge_release(struct merge *merge);

/* One thread, state after state, as in every G1 so far. */
void merge_serially(struct merge *merge);

/* Each worker adds up a slice of the counters, over all states. */
void merge_in_parallel(struct merge *merge, struct pool *pool);

uint64_t merged_copied_bytes(const struct merge *merge, size_t state, unsigned partition);

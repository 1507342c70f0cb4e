/*
 * Per-thread scan state (G1's G1ParScanThreadState, or PSS): all that one worker accumulates in a
 * pause. Only that worker writes it, so the copy loop updates no shared counter. pause/merge.h adds
 * the states up afterwards.
 */
#pragma once

#include "engine/lab.h"
#include "platform/random.h"
#include "work/work_stats.h"

enum { SUMMED_COUNTERS = 8 };

/* How G1's handling of evacuation failure has changed. All false is JDK 14's. */
struct failure_handling {
    bool forwards_by_bit;     /* JDK-8305898; compact headers always do */
    bool cleans_up_in_chunks; /* JDK-8256265 */
    bool retains_regions;     /* JDK-8140326: a failed region stays tracked */
};

struct thread_state {
    struct heap_view view;
    struct heap *heap;
    unsigned worker;
    unsigned partition; /* the young partition on this worker's node, or any if there is none */
    struct labs labs;
    void *engine_state; /* the engine's own for this worker, if its begin() sets one */

    uint64_t copied_objects;
    uint64_t scanned_slots;
    uint64_t age_bytes[MAX_AGE + 1]; /* the age table: survivor bytes by new age */
    struct work_stats work;
    uint64_t trim_ns;                          /* time spent copying during a root scan */
    uint64_t engine_counters[SUMMED_COUNTERS]; /* the engine's own, summed by the merge */

    struct card_log logged_cards; /* for Redirty Logged Cards */
    uint32_t last_logged_card;
    uint32_t marked_dirty_cards; /* with two card tables, marked in place of the log */
    uint32_t marked_to_young_cards;
    struct pointer_list
        *optional_slots;              /* for each optional region, the slots that point into it */
    struct pointer_list discovered;   /* weak references whose referent is being evacuated */
    struct pointer_list scanned_code; /* each struct code_blob that this worker claimed */

    struct failure_handling on_failure;
    uint64_t failed_objects;
    uint64_t failed_bytes;
    uint64_t kept_bytes;     /* by keep_in_place(), in the region or chunk under recovery */
    uint64_t pinned_objects; /* the failed objects that stayed for a pin */
    struct pointer_list preserved_marks; /* object, mark, object, mark, ... */
    uint64_t fail_at_object;             /* injection: fail when `copied_objects` equals this */
    uint64_t may_stay_from_object;       /* the same, or 0 if a region is pinned: see must_stay() */
    bool has_pinned_regions;
    double fail_rate;
    struct random random;
    bool lost_tasks; /* a queue or a list of slots ran out of memory */

    size_t counter_capacity;
    uint64_t surviving_bytes[]; /* bytes copied, by the `index` in the source region's summary */
};

/* On the worker's node; NULL when out of memory. */
struct thread_state *thread_state_create(const struct pool *pool, unsigned worker,
                                         size_t counter_capacity);
void thread_state_destroy(struct thread_state *state);
struct extent thread_state_memory(const struct thread_state *state);

/* Zeroes the statistics and the first `counter_count` survivor counters. */
void thread_state_clear(struct thread_state *state, size_t counter_count);

/* False if a list has dropped an item because memory ran out. */
bool thread_state_is_intact(const struct thread_state *state);

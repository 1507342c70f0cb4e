/*
 * A collector runs pauses on one heap, with one worker pool and one engine. The thread that calls
 * collector_pause() is the coordinator (HotSpot's VM thread): it runs the serial phases, and starts
 * the parallel ones. pause.c has the phases in order.
 */
#pragma once

#include "engine/engine.h"
#include "pause/merge.h"
#include "pause/phase_times.h"
#include "pause/plan.h"
#include "platform/claim.h"

/* Workers claim the card table in chunks. Only the chunks that may have work are listed. */
struct card_chunks {
    unsigned shift;         /* card >> shift is the card's chunk */
    _Atomic uint8_t *flags; /* for each chunk, which of the two lists it is on */
    uint32_t *to_scan;      /* chunks to scan in this increment */
    uint32_t *to_clear;     /* chunks to clean after the last increment */
    CACHE_ALIGNED atomic_size_t scan_count;
    atomic_size_t clear_count;
};

/* How much of one young region survived. */
struct region_survival {
    const struct region *region;
    size_t counter; /* its index in surviving_bytes[] */
    uint64_t bytes; /* copied out of it */
};

struct collector {
    struct heap *heap;
    struct pool *pool;
    struct engine *engine;
    struct thread_state **states;
    size_t items_per_worker; /* see phase_workers.h */

    /* The outcome of the last pause. */
    struct pause_record record;
    struct phase_times times;
    struct merge merge;
    uint64_t engine_counters[MAX_ENGINE_COUNTERS];
    struct region_survival *survival; /* for each young region, in order of allocation */
    size_t young_count;

    /* The running pause. */
    const struct plan *plan;
    uint64_t pool_ns_before; /* the pool's `running_ns` when the clock started */
    struct pointer_list
        collection_set;       /* the young regions, then the old, increment by increment */
    size_t increment_start;   /* the index of the running increment's first region */
    size_t optional_done;     /* optional regions taken so far, with the running increment's */
    size_t optional_capacity; /* the length of each thread state's `optional_slots` */
    struct pointer_list reclaim_candidates;
    size_t humongous_count;
    /* their remembered sets are this increment's heap roots */
    struct pointer_list regions_to_merge;
    struct pointer_list failed_regions;
    struct destinations destinations;
    struct card_chunks chunks;
    struct card_log_cursor card_cursor;
    struct claim root_claim, chunk_claim, region_claim;
    size_t remembered_blocks; /* in the sets that this increment merges */

    /*
     * What the workers leave for later steps, so that the coordinator need not visit every state to
     * learn it. Relaxed, with each other: the end of a phase publishes them.
     */
    CACHE_ALIGNED atomic_size_t discovered_references;
    atomic_size_t cleared_references_end; /* in the heap's list of them */
    atomic_size_t preserved_marks;
    atomic_bool allocation_failed;
};

struct collector *collector_create(struct heap *heap, struct pool *pool,
                                   const struct engine_type *engine,
                                   const struct engine_options *options, struct evac_error *error);
void collector_destroy(struct collector *collector);

/*
 * Runs one pause. A full heap is not an error: the record shows an evacuation failure. An invalid
 * plan is refused with the heap untouched. After any other error the heap is unusable.
 */
bool collector_pause(struct collector *collector, const struct plan *plan,
                     struct evac_error *error);

/*
 * A collector runs pauses on one heap, with one pool and one engine. pause.c has the phases in
 * order; the thread that calls it is the coordinator.
 */
#pragma once

#include "engine/engine.h"
#include "pause/merge.h"
#include "pause/phase_times.h"
#include "pause/plan.h"
#include "platform/claim.h"

/* The card table is claimed in chunks, and only chunks with a dirty card are ever looked at. */
struct card_chunks {
    unsigned shift; /* from a card to its chunk */
    _Atomic uint8_t *flags;
    uint32_t *to_scan; /* in this increment */
    uint32_t *to_clear;
    CACHE_ALIGNED atomic_size_t scan_count;
    atomic_size_t clear_count;
};

struct region_survival {
    const struct region *region;
    size_t counter;
    uint64_t bytes; /* copied out of it */
};

struct collector {
    struct heap *heap;
    struct pool *pool;
    struct engine *engine;
    struct thread_state **states;
    size_t parallel_threshold; /* a phase with fewer items of work than this runs serially */

    /* The outcome of the last pause. */
    struct pause_record record;
    struct phase_times times;
    struct merge merge;
    uint64_t engine_counters[MAX_ENGINE_COUNTERS];
    struct region_survival *survival; /* of its young regions, in order of allocation */
    size_t young_count;

    /* The running pause. */
    const struct plan *plan;
    struct pointer_list
        collection_set;       /* the young regions, then the old, increment by increment */
    size_t increment_start;   /* where the running increment's regions start in it */
    size_t optional_done;     /* optional regions taken, the running increment's too */
    size_t optional_capacity; /* of each state's optional_slots */
    struct pointer_list reclaim_candidates;
    size_t humongous_count;
    struct pointer_list regions_to_merge; /* whose remembered sets the increment needs */
    struct pointer_list failed_regions;
    struct destinations destinations;
    struct card_chunks chunks;
    struct card_log_cursor card_cursor;
    struct claim root_claim, chunk_claim, region_claim;
};

struct collector *collector_create(struct heap *heap, struct pool *pool,
                                   const struct engine_type *engine,
                                   const struct engine_options *options, struct evac_error *error);
void collector_destroy(struct collector *collector);

/*
 * Runs one pause. A full heap is no error, but an evacuation failure in the record. A plan that
 * makes no sense is refused with the heap untouched; after any other error the heap is unusable.
 */
bool collector_pause(struct collector *collector, const struct plan *plan,
                     struct evac_error *error);

/*
 * The pause's statistics: reset before the clock starts, and put in its record after it stops. Only
 * the merge of what a collector needs for its next pause is on the clock.
 */
#include "pause/steps.h"

#include "heap/cards.h"

#include <stdlib.h>
#include <string.h>

bool begin_statistics(struct collector *collector, const struct plan *plan,
                      struct evac_error *error)
{
    struct pause_record *record = &collector->record;
    record_clear(record);
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_infos[metric].kind == KIND_TOTAL)
            record->values[metric] = 0;
    record->marking = plan->marking;
    record->kind = plan->initial_count + plan->optional_count > 0 ? PAUSE_MIXED : PAUSE_YOUNG;

    collector->plan = plan;
    collector->pool_ns_before = collector->pool->running_ns;
    atomic_init(&collector->discovered_references, 0);
    atomic_init(&collector->preserved_marks, 0);
    atomic_init(&collector->allocation_failed, false);
    merge_clear(&collector->merge);
    collector->heap->expanded_bytes = collector->heap->expand_ns = 0;
    bool ok = phase_times_clear(&collector->times, 1 + plan->optional_count);
    /* Every pause leaves these lists empty, so reallocate them only if the plan needs more. */
    bool needs_more = plan->optional_count > collector->optional_capacity;
    for (unsigned i = 0; ok && needs_more && i < collector->pool->size; i++) {
        struct thread_state *state = collector->states[i];
        free(state->optional_slots);
        state->optional_slots = calloc(plan->optional_count, sizeof *state->optional_slots);
        ok = state->optional_slots != NULL;
    }
    if (needs_more)
        collector->optional_capacity = ok ? plan->optional_count : 0;
    collector->times.start_ns = now_ns();
    return ok || FAIL(error, "out of memory for the pause's tables");
}

/* Enters one worker's counts. Bytes are remote if their source is on another node than it is. */
static void record_worker(struct collector *collector, unsigned worker)
{
    const struct heap *heap = collector->heap;
    const struct thread_state *state = collector->states[worker];
    uint64_t *totals = collector->record.values;
    struct thread_times *times = worker_times(collector, worker);

    for (unsigned partition = 0; partition < heap->partition_count; partition++) {
        uint64_t bytes = merged_copied_bytes(&collector->merge, worker, partition);
        times_add(times, METRIC_COPIED_BYTES, bytes);
        if (heap->partitions[partition].node == NO_NODE)
            totals[METRIC_REMOTE_COPIED_BYTES] = NOT_MEASURED;
        else if (heap->partitions[partition].node != collector->pool->workers[worker].place->node &&
                 totals[METRIC_REMOTE_COPIED_BYTES] != NOT_MEASURED)
            totals[METRIC_REMOTE_COPIED_BYTES] += bytes;
    }
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        times_add(times, METRIC_LAB_WASTE_BYTES, state->labs.stats[space].wasted_bytes);
        times_add(times, METRIC_LAB_UNDO_WASTE_BYTES, state->labs.stats[space].undo_waste_bytes);
    }
    if (has_two_card_tables(heap)) {
        times_add(times, METRIC_MARKED_PENDING_CARDS, state->marked_dirty_cards);
        times_add(times, METRIC_MARKED_TO_YOUNG_CARDS, state->marked_to_young_cards);
    }
    /* Record these as 0, not as unmeasured, even if Reference Processing was skipped. */
    times_add(times, METRIC_DISCOVERED_REFERENCES, 0);
    times_add(times, METRIC_CLEARED_REFERENCES, 0);
    times_add(times, METRIC_COPIED_OBJECTS, state->copied_objects);
    times_add(times, METRIC_SCANNED_SLOTS, state->scanned_slots);
    times_add(times, METRIC_STEAL_ATTEMPTS, state->work.steal_attempts);
    times_add(times, METRIC_STEALS, state->work.steals);
    times_add(times, METRIC_REMOTE_STEALS, state->work.remote_steals);
    times_add(times, METRIC_FAILED_OBJECTS, state->failed_objects);
    times_add(times, METRIC_FAILED_BYTES, state->failed_bytes);
    times_add(times, METRIC_PINNED_OBJECTS, state->pinned_objects);
}

/* Closes the destination regions, and enters how their space was used. */
static void record_destinations(struct collector *collector)
{
    struct destinations *destinations = &collector->destinations;
    const struct lab_stats *labs = collector->merge.sums.labs, *old = &labs[SPACE_OLD];
    uint64_t *totals = collector->record.values;

    totals[METRIC_USED_BYTES] = destinations_close(destinations);
    totals[METRIC_HEAP_USED_AFTER_BYTES] += totals[METRIC_USED_BYTES];
    totals[METRIC_ALLOCATION_REGIONS] = destinations->regions.count;
    totals[METRIC_REGION_LOCK_ACQUISITIONS] = destinations->lock_acquisitions;
    totals[METRIC_REGION_LOCK_WAITS] = destinations->lock_waits;
    totals[METRIC_SPILLED_ALLOCATIONS] = destinations->spills;
    totals[METRIC_PROMOTED_BYTES] = old->allocated_bytes + old->direct_bytes - old->wasted_bytes -
                                    old->unused_bytes - old->undo_waste_bytes;
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        totals[METRIC_LAB_UNUSED_BYTES] += labs[space].unused_bytes;
        totals[METRIC_LAB_REFILLS] += labs[space].refills;
        totals[METRIC_DIRECT_ALLOCATED_BYTES] += labs[space].direct_bytes;
        totals[METRIC_REGION_END_WASTE_BYTES] += destinations->end_waste_bytes[space];
    }
}

static void flush_state(void *context, unsigned worker)
{
    const struct collector *collector = context;
    collector->engine->type->flush(collector->states[worker]);
}

/* Retiring a buffer writes a filler, which misses the cache. */
enum { ITEMS_PER_BUFFER = 16 };

static bool merges_serially(const struct collector *collector)
{
    enum merge_mode mode = collector->plan->merge;
    return mode == MERGE_MODE_SERIAL ||
           (mode == MERGE_MODE_BY_ENGINE && collector->engine->type->merges_serially);
}

static size_t flush_items(const struct collector *collector)
{
    size_t buffers = collector->heap->young_partition_count + 1;
    return collector->pool->size * (ITEMS_PER_STATE + buffers * ITEMS_PER_BUFFER);
}

static unsigned merge_workers(const struct collector *collector)
{
    if (merges_serially(collector))
        return NO_WORKERS;
    if (collector->plan->merge == MERGE_MODE_PARALLEL)
        return collector->pool->size;
    size_t cache_lines = layout_counters(&collector->merge.layout) / 8;
    return workers_for(collector, collector->pool->size * (ITEMS_PER_STATE + cache_lines));
}

void merge_thread_states(struct collector *collector)
{
    const struct engine_type *engine = collector->engine->type;
    uint64_t start = now_ns();
    run_for_each_state(collector, METRIC_FLUSH_WORKERS, flush_state,
                       merges_serially(collector) ? 0 : flush_items(collector));
    unsigned workers = merge_workers(collector);
    record_workers(collector, METRIC_MERGE_PSS_WORKERS, workers);
    if (workers == NO_WORKERS)
        merge_serially(&collector->merge);
    else
        merge_in_parallel(&collector->merge, collector->pool, workers);
    times_end_phase(worker_times(collector, 0), METRIC_MERGE_PSS_NS, start);

    destinations_gather(&collector->destinations);
    /* Before record_destinations() adds the card padding, which G1's PLAB sizing does not count. */
    if (engine->adapt)
        engine->adapt(collector->engine, collector->merge.sums.labs,
                      collector->destinations.end_waste_bytes);
    record_destinations(collector);
}

void finish_statistics(struct collector *collector)
{
    struct thread_times *times = coordinator_times(&collector->times);
    uint64_t *totals = collector->record.values;
    totals[METRIC_HEAP_EXPANDED_BYTES] = collector->heap->expanded_bytes;
    totals[METRIC_HEAP_EXPANSION_NS] = collector->heap->expand_ns;
    totals[METRIC_PAUSE_NS] = now_ns() - collector->times.start_ns;
    totals[METRIC_SERIAL_NS] =
        totals[METRIC_PAUSE_NS] - (collector->pool->running_ns - collector->pool_ns_before);

    for (unsigned worker = 0; worker < collector->pool->size; worker++)
        record_worker(collector, worker);

    uint64_t in_phases = 0;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_infos[metric].depth == 1 && times->values[metric] != NOT_MEASURED)
            in_phases += times->values[metric];
    GUARANTEE(in_phases <= totals[METRIC_PAUSE_NS]);
    times_add(times, METRIC_OTHER_NS, totals[METRIC_PAUSE_NS] - in_phases);
    phase_times_to_record(&collector->times, &collector->record);

    memcpy(collector->engine_counters, collector->merge.sums.engine_counters,
           sizeof collector->merge.sums.engine_counters);
    if (collector->engine->type->report)
        collector->engine->type->report(collector->engine, &collector->record,
                                        collector->engine_counters);
}

static bool fail_for_memory(struct evac_error *error)
{
    return FAIL(error, "out of memory for the collector's queues and tables");
}

bool lists_are_intact(const struct collector *collector, struct evac_error *error)
{
    bool ok = heap_is_intact(collector->heap) && !collector->collection_set.lost_items &&
              !collector->reclaim_candidates.lost_items &&
              !collector->regions_to_merge.lost_items && !collector->failed_regions.lost_items &&
              !collector->destinations.regions.lost_items;
    return ok || fail_for_memory(error);
}

bool states_are_intact(const struct collector *collector, struct evac_error *error)
{
    for (unsigned worker = 0; worker < collector->pool->size; worker++)
        if (!thread_state_is_intact(collector->states[worker]))
            return fail_for_memory(error);
    return true;
}

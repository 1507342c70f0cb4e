/* The pause's books: opened empty, filled from the merged states, and closed into its record. */
#include "pause/steps.h"

#include <stdlib.h>
#include <string.h>

bool open_accounts(struct collector *collector, const struct plan *plan, uint64_t start_ns,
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
    collector->times.start_ns = start_ns;
    collector->heap->expanded_bytes = collector->heap->expand_ns = 0;
    bool whole = phase_times_clear(&collector->times, 1 + plan->optional_count);
    /* Every pause leaves these lists empty, so they are made again only when more are needed. */
    bool needs_more = plan->optional_count > collector->optional_capacity;
    for (unsigned i = 0; whole && needs_more && i < collector->pool->size; i++) {
        struct thread_state *state = collector->states[i];
        free(state->optional_slots);
        state->optional_slots = calloc(plan->optional_count, sizeof *state->optional_slots);
        whole = state->optional_slots != NULL;
    }
    if (needs_more)
        collector->optional_capacity = whole ? plan->optional_count : 0;
    return whole || FAIL(error, "out of memory for the pause's tables");
}

static void book_worker(struct collector *collector, unsigned worker)
{
    const struct heap *heap = collector->heap;
    const struct thread_state *state = collector->states[worker];
    uint64_t *totals = collector->record.values;
    struct lane *lane = lane_of(collector, worker);

    for (unsigned zone = 0; zone < heap->zone_count; zone++) {
        uint64_t bytes = merged_copied_bytes(&collector->merge, worker, zone);
        lane_add(lane, METRIC_COPIED_BYTES, bytes);
        if (heap->zones[zone].node == NO_NODE)
            totals[METRIC_REMOTE_COPIED_BYTES] = NOT_MEASURED;
        else if (heap->zones[zone].node != collector->pool->workers[worker].place->node &&
                 totals[METRIC_REMOTE_COPIED_BYTES] != NOT_MEASURED)
            totals[METRIC_REMOTE_COPIED_BYTES] += bytes;
    }
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        lane_add(lane, METRIC_LAB_WASTE_BYTES, state->labs.stats[space].wasted_bytes);
        lane_add(lane, METRIC_LAB_UNDO_WASTE_BYTES, state->labs.stats[space].undo_waste_bytes);
    }
    lane_add(lane, METRIC_COPIED_OBJECTS, state->copied_objects);
    lane_add(lane, METRIC_SCANNED_SLOTS, state->scanned_slots);
    lane_add(lane, METRIC_STEAL_ATTEMPTS, state->work.steal_attempts);
    lane_add(lane, METRIC_STEALS, state->work.steals);
    lane_add(lane, METRIC_REMOTE_STEALS, state->work.remote_steals);
    lane_add(lane, METRIC_FAILED_OBJECTS, state->failed_objects);
    lane_add(lane, METRIC_FAILED_BYTES, state->failed_bytes);
}

static void book_destinations(struct collector *collector)
{
    struct destinations *destinations = &collector->destinations;
    const struct lab_stats *labs = collector->merge.labs, *old = &labs[SPACE_OLD];
    uint64_t *totals = collector->record.values;

    totals[METRIC_USED_BYTES] = destinations_close(destinations);
    totals[METRIC_HEAP_USED_AFTER_BYTES] += totals[METRIC_USED_BYTES];
    totals[METRIC_ALLOCATION_REGIONS] = destinations->regions.count;
    totals[METRIC_PROMOTED_BYTES] = old->allocated_bytes + old->direct_bytes - old->wasted_bytes -
                                    old->unused_bytes - old->undo_waste_bytes;
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        totals[METRIC_LAB_UNUSED_BYTES] += labs[space].unused_bytes;
        totals[METRIC_LAB_REFILLS] += labs[space].refills;
        totals[METRIC_DIRECT_ALLOCATED_BYTES] += labs[space].direct_bytes;
        totals[METRIC_REGION_END_WASTE_BYTES] += destinations->end_waste_bytes[space];
    }
}

void merge_thread_states(struct collector *collector)
{
    const struct engine_type *engine = collector->engine->type;
    uint64_t start = now_ns();
    for (unsigned worker = 0; worker < collector->pool->size; worker++)
        engine->flush(collector->states[worker]);
    if (collector->plan->parallel_merge)
        merge_in_parallel(&collector->merge, collector->pool);
    else
        merge_serially(&collector->merge);

    for (unsigned worker = 0; worker < collector->pool->size; worker++)
        book_worker(collector, worker);
    lane_end_phase(lane_of(collector, 0), METRIC_MERGE_PSS_NS, start);

    if (engine->adapt) /* before the card padding, which G1's buffer sizing does not see */
        engine->adapt(collector->engine, collector->merge.labs,
                      collector->destinations.end_waste_bytes);
    book_destinations(collector);
}

void close_accounts(struct collector *collector)
{
    struct lane *lane = coordinator_lane(&collector->times);
    uint64_t *totals = collector->record.values;
    totals[METRIC_HEAP_EXPANDED_BYTES] = collector->heap->expanded_bytes;
    totals[METRIC_HEAP_EXPANSION_NS] = collector->heap->expand_ns;
    totals[METRIC_PAUSE_NS] = now_ns() - collector->times.start_ns;

    uint64_t in_phases = 0;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_infos[metric].depth == 1 && lane->values[metric] != NOT_MEASURED)
            in_phases += lane->values[metric];
    lane_add(lane, METRIC_OTHER_NS, totals[METRIC_PAUSE_NS] - in_phases);
    phase_times_to_record(&collector->times, &collector->record);

    memcpy(collector->engine_counters, collector->merge.engine_counters,
           sizeof collector->merge.engine_counters);
    if (collector->engine->type->report)
        collector->engine->type->report(collector->engine, &collector->record,
                                        collector->engine_counters);
}

bool lists_are_whole(const struct collector *collector, struct evac_error *error)
{
    bool whole = heap_is_whole(collector->heap) && !collector->collection_set.lost_items &&
                 !collector->reclaim_candidates.lost_items &&
                 !collector->regions_to_merge.lost_items && !collector->failed_regions.lost_items &&
                 !collector->destinations.regions.lost_items;
    for (unsigned worker = 0; whole && worker < collector->pool->size; worker++)
        whole = thread_state_is_whole(collector->states[worker]);
    return whole || FAIL(error, "out of memory for the collector's queues and tables");
}

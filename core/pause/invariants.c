/*
 * What a finished pause must have done with its regions. Counters alone show it, so every pause
 * checks it. The objects and the engine's statistics are left to the verifier (verifier.h).
 */
#include "pause/steps.h"

#include "heap/regions.h"

/* The first invariant that does not hold, or NULL. */
static const char *broken_invariant(const struct collector *collector)
{
    const struct heap *heap = collector->heap;
    const struct pause_record *record = &collector->record;
    const uint64_t *value = record->values;
    if (value[METRIC_REGIONS_FREED] + value[METRIC_FAILED_REGIONS] !=
        value[METRIC_COLLECTION_SET_REGIONS])
        return "a region of the collection set was neither freed nor made old";
    if (record->evacuation_failed != (value[METRIC_FAILED_REGIONS] > 0))
        return "objects failed to evacuate, but no region was kept for them";
    if (heap_count_regions(heap, REGION_EDEN) > 0 ||
        heap_count_regions(heap, REGION_SURVIVOR) != heap->young_regions.count)
        return "the young regions are not exactly this pause's survivor regions";
    return NULL;
}

bool check_invariants(const struct collector *collector, struct evac_error *error)
{
    const char *broken = broken_invariant(collector);
    return !broken ||
           FAIL(error, "after a pause of the %s engine, %s", collector->engine->type->name, broken);
}

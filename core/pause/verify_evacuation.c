/*
 * A pause's survivors are the objects above each region's old top, which are copies, and those left
 * in the collection set, where evacuation failed. Counting them gives the record's totals exactly.
 * Where a reachable survivor came from is known by its number in the walk. Floating garbage has no
 * such number, and is checked by its bytes.
 */
#include "pause/verify_evacuation.h"

#include "engine/self_forwarding.h"
#include "heap/regions.h"
#include "heap/verify.h"

#include <inttypes.h>
#include <stdlib.h>

struct region_outcome {
    bool is_collected;
    uint64_t reachable_bytes; /* that were in it, and were copied or stayed */
    uint64_t failed_bytes;
};

struct survivor_totals {
    uint64_t copied_objects;
    uint64_t copied_bytes;
    uint64_t copied_to_partition[MAX_PARTITIONS];
    uint64_t promoted_bytes;
    uint64_t failed_objects;
    uint64_t failed_bytes;
    uint64_t pinned_objects;
    uint64_t slots;
    uint64_t age_bytes[MAX_AGE + 1]; /* in survivor regions, by new age */
};

struct evacuation {
    const struct verifier *before;
    const struct heap *heap;
    const struct collector *collector;
    const struct plan *plan;
    struct graph_walk *walk;
    struct evac_error *error;

    struct region_outcome *regions;
    char **boundaries; /* in each region, the survivors lie from here to the top */
    bool has_old_regions;
    bool survivor_space_ran_out;
    struct survivor_totals all, reachable;
    uint64_t reachable_bytes_copied_from_old;
};

static bool was_young(const struct evacuation *evacuation, size_t region)
{
    enum region_kind kind = evacuation->before->regions[region].kind;
    return kind == REGION_EDEN || kind == REGION_SURVIVOR;
}

static void find_collection_set(struct evacuation *evacuation)
{
    const struct heap *heap = evacuation->heap;
    const struct plan *plan = evacuation->plan;
    size_t old_count =
        plan->initial_count + evacuation->collector->record.values[METRIC_OPTIONAL_REGIONS];
    evacuation->has_old_regions = old_count > 0;
    for (size_t i = 0; i < old_count; i++)
        evacuation->regions[plan->old_regions[i] - heap->regions].is_collected = true;
    for (size_t i = 0; i < heap->region_count; i++) {
        evacuation->regions[i].is_collected |= was_young(evacuation, i);
        evacuation->boundaries[i] = evacuation->regions[i].is_collected
                                        ? heap->regions[i].bottom
                                        : evacuation->before->regions[i].top;
    }
}

/* Whether a region that may become one of this kind was free throughout the pause. */
static bool had_spare_region(const struct evacuation *evacuation, enum region_kind kind)
{
    const struct heap *heap = evacuation->heap;
    bool needs_old_partition = kind == REGION_OLD && heap_is_split(heap);
    for (size_t i = 0; i < heap->region_count; i++)
        if (evacuation->before->regions[i].kind == REGION_FREE &&
            heap->regions[i].kind == REGION_FREE &&
            (heap->view.summaries[i].partition >= heap->young_partition_count) ==
                needs_old_partition)
            return true;
    return false;
}

/*
 * Survivor space ran out if no further region could be had, and some partition had no survivor
 * region with room. An engine may ask for up to half a region at once, so only a region that is
 * over half empty counts as having room.
 */
static bool survivor_space_ran_out(const struct evacuation *evacuation)
{
    const struct heap *heap = evacuation->heap;
    if (heap_count_regions(heap, REGION_SURVIVOR) < evacuation->plan->max_survivor_regions &&
        had_spare_region(evacuation, REGION_SURVIVOR))
        return false;
    unsigned with_room = 0;
    for (size_t i = 0; i < heap->young_regions.count; i++)
        with_room +=
            region_used_bytes(heap->young_regions.items[i]) + min_object_bytes(heap->view.layout) <
            heap->region_bytes / 2;
    return with_room < heap->young_partition_count;
}

static void count_survivor(const struct evacuation *evacuation, struct survivor_totals *totals,
                           const struct object *object)
{
    const struct heap_view *view = &evacuation->heap->view;
    size_t bytes = object_bytes(view, object), region = view_region_index(view, object);
    totals->slots += object_slots(view, object);
    if (evacuation->regions[region].is_collected) {
        totals->failed_objects++;
        totals->failed_bytes += bytes;
        totals->pinned_objects += evacuation->heap->regions[region].pin_count > 0 &&
                                  class_is_primitive_array(class_of(view, object));
        return;
    }
    totals->copied_objects++;
    totals->copied_bytes += bytes;
    totals->copied_to_partition[view->summaries[region].partition] += bytes;
    if (view->summaries[region].young)
        totals->age_bytes[mark_age(object_mark(object))] += bytes;
    else
        totals->promoted_bytes += bytes;
}

static bool check_tenuring(const struct evacuation *evacuation, size_t position, size_t source)
{
    const struct object *copy = evacuation->walk->objects[position];
    unsigned age = evacuation->before->graph.objects[position].age;
    unsigned threshold = evacuation->plan->tenuring_threshold;
    bool is_young = view_summary(&evacuation->heap->view, copy)->young;
    bool is_due = !was_young(evacuation, source) || age >= threshold;

    const char *fault = NULL;
    if (is_young && is_due)
        fault = "was not promoted";
    else if (is_young && mark_age(object_mark(copy)) != age + 1)
        fault = "is a survivor of the wrong age";
    else if (!is_young && !is_due && !evacuation->survivor_space_ran_out)
        fault = "was promoted early, with survivor space left";
    return !fault ||
           FAIL(evacuation->error, "%s %s: it was %s, of age %u, and the tenuring threshold is %u",
                graph_walk_name(evacuation->walk, position).text, fault,
                was_young(evacuation, source) ? "young" : "old", age, threshold);
}

/* Self-forwarding by a bit keeps the age. A pointer need not, as the object is old now. */
static bool check_age_is_kept(const struct evacuation *evacuation, size_t position)
{
    bool by_bit = evacuation->plan->on_failure.forwards_by_bit ||
                  evacuation->heap->view.layout.kind == LAYOUT_COMPACT;
    unsigned before = evacuation->before->graph.objects[position].age;
    unsigned after = mark_age(object_mark(evacuation->walk->objects[position]));
    return after == before || !by_bit ||
           !engine_self_forwards(evacuation->collector->engine->type) ||
           FAIL(evacuation->error, "%s stayed in place, but its age went from %u to %u",
                graph_walk_name(evacuation->walk, position).text, before, after);
}

/*
 * Checks that each reachable object has stayed in its region, or else came from the collection set
 * and was copied to the space that its age calls for.
 */
static bool check_reachable_objects(struct evacuation *evacuation)
{
    const struct heap_view *view = &evacuation->heap->view;
    const struct graph_walk *walk = evacuation->walk;
    for (size_t i = 0; i < walk->count; i++) {
        __builtin_prefetch(walk->objects[min_size(i + 16, walk->count - 1)]);
        const struct object *original = evacuation->before->walk.objects[i];
        const struct object *object = walk->objects[i];
        size_t source = view_region_index(view, original), region = view_region_index(view, object);
        bool is_collected = evacuation->regions[source].is_collected;
        bool is_copy = !evacuation->regions[region].is_collected &&
                       (const char *)object >= evacuation->boundaries[region];
        if (is_collected ? !is_copy && region != source : object != original)
            return FAIL(evacuation->error, "%s should not have moved there from %#zx",
                        graph_walk_name(walk, i).text, heap_offset(evacuation->heap, original));
        if (!is_collected)
            continue;
        if (is_copy ? !check_tenuring(evacuation, i, source) : !check_age_is_kept(evacuation, i))
            return false;
        count_survivor(evacuation, &evacuation->reachable, object);
        evacuation->regions[source].reachable_bytes += object_bytes(view, object);
        if (is_copy && !was_young(evacuation, source))
            evacuation->reachable_bytes_copied_from_old += object_bytes(view, object);
    }
    return true;
}

/* The first object from `at` on in this region that is no filler; NULL if there is none. */
static const struct object *skip_fillers(const struct heap *heap, size_t region, const char *at)
{
    for (; at < region_top(&heap->regions[region]);
         at += object_bytes(&heap->view, (const void *)at))
        if (!is_filler(&heap->view, (const void *)at))
            return (const void *)at;
    return NULL;
}

/* With `previous` NULL, the region's first. */
static const struct object *next_survivor(const struct evacuation *evacuation, size_t region,
                                          const struct object *previous)
{
    const struct heap *heap = evacuation->heap;
    return skip_fillers(heap, region,
                        previous ? (const char *)previous + object_bytes(&heap->view, previous)
                                 : evacuation->boundaries[region]);
}

static bool count_all_survivors(struct evacuation *evacuation)
{
    const struct heap *heap = evacuation->heap;
    for (size_t i = 0; i < heap->region_count; i++) {
        struct region_outcome *outcome = &evacuation->regions[i];
        uint64_t failed_before = evacuation->all.failed_bytes;
        for (const struct object *object = NULL; (object = next_survivor(evacuation, i, object));)
            count_survivor(evacuation, &evacuation->all, object);
        outcome->failed_bytes = evacuation->all.failed_bytes - failed_before;
        bool is_kept = outcome->failed_bytes > 0 || heap->regions[i].pin_count > 0;
        if (outcome->is_collected && heap->regions[i].kind != (is_kept ? REGION_OLD : REGION_FREE))
            return FAIL(evacuation->error,
                        "region %zu was collected, but is neither free nor old with objects in it",
                        i);
    }
    return true;
}

/*
 * Each survivor is reachable, or is floating garbage. That cannot be told after an optional
 * increment: its regions were roots of the earlier ones, and their dead objects are gone now.
 */
static bool check_no_garbage_survived(const struct evacuation *evacuation)
{
    const struct survivor_totals *all = &evacuation->all, *reachable = &evacuation->reachable;
    if (all->copied_objects + all->failed_objects ==
            reachable->copied_objects + reachable->failed_objects ||
        evacuation->collector->record.values[METRIC_OPTIONAL_REGIONS] > 0)
        return true;
    graph_walk_add_floating(evacuation->walk, evacuation->boundaries);
    for (size_t i = 0; i < evacuation->heap->region_count; i++)
        for (const struct object *object = NULL; (object = next_survivor(evacuation, i, object));)
            if (*graph_walk_cell(evacuation->walk, object) == 0)
                return FAIL(evacuation->error,
                            "the object at %#zx has survived, but nothing keeps it alive",
                            heap_offset(evacuation->heap, object));
    return true;
}

static bool check_use_of_space(const struct evacuation *evacuation)
{
    const struct plan *plan = evacuation->plan;
    uint32_t survivor_regions = heap_count_regions(evacuation->heap, REGION_SURVIVOR);
    if (survivor_regions > plan->max_survivor_regions)
        return FAIL(evacuation->error, "there are %u survivor regions, but the plan allows %u",
                    survivor_regions, plan->max_survivor_regions);
    uint64_t unpinned = evacuation->all.failed_objects - evacuation->all.pinned_objects;
    if (unpinned > 0 && plan->fail_rate == 0 && !evacuation->collector->engine->keeps_regions &&
        had_spare_region(evacuation, REGION_OLD))
        return FAIL(evacuation->error,
                    "%" PRIu64 " objects were left in place, though the heap had room for them",
                    unpinned);
    if (evacuation->all.copied_objects > 0 && plan->fail_rate >= 1)
        return FAIL(evacuation->error, "objects were copied, though the plan fails every copy");
    return true;
}

static bool check_metric(const struct evacuation *evacuation, enum metric_id metric, uint64_t found)
{
    uint64_t recorded = evacuation->collector->record.values[metric];
    return recorded == found ||
           FAIL(evacuation->error, "%s is %" PRIu64 " in the record, but %" PRIu64 " in the heap",
                metric_infos[metric].key, recorded, found);
}

static bool check_record(const struct evacuation *evacuation)
{
    const struct survivor_totals *all = &evacuation->all;
    return check_metric(evacuation, METRIC_COPIED_OBJECTS, all->copied_objects) &&
           check_metric(evacuation, METRIC_COPIED_BYTES, all->copied_bytes) &&
           check_metric(evacuation, METRIC_PROMOTED_BYTES, all->promoted_bytes) &&
           check_metric(evacuation, METRIC_FAILED_OBJECTS, all->failed_objects) &&
           check_metric(evacuation, METRIC_FAILED_BYTES, all->failed_bytes) &&
           check_metric(evacuation, METRIC_PINNED_OBJECTS, all->pinned_objects) &&
           check_metric(evacuation, METRIC_SCANNED_SLOTS, all->slots) &&
           check_metric(evacuation, METRIC_HEAP_USED_AFTER_BYTES,
                        heap_used_bytes(evacuation->heap)) &&
           (record_ledger_balances(&evacuation->collector->record) ||
            FAIL(evacuation->error, "used_bytes is not copied_bytes plus waste"));
}

static bool check_copies_by_partition(const struct evacuation *evacuation)
{
    for (unsigned partition = 0; partition < evacuation->heap->partition_count; partition++) {
        uint64_t recorded = evacuation->collector->destinations.copied_bytes[partition];
        uint64_t found = evacuation->all.copied_to_partition[partition];
        if (recorded != found)
            return FAIL(evacuation->error,
                        "the bytes copied to partition %u are %" PRIu64
                        " in the record, but %" PRIu64 " in the heap",
                        partition, recorded, found);
    }
    return true;
}

static bool check_age_table(const struct evacuation *evacuation)
{
    /* The expected table is exact only in a young pause with room for all survivors. In any
     * other, some floating garbage may rightly have been promoted, left in place or freed. */
    bool is_exact = !evacuation->has_old_regions && !evacuation->survivor_space_ran_out &&
                    evacuation->all.failed_objects == 0;
    for (unsigned age = 0; age <= MAX_AGE; age++) {
        uint64_t recorded = evacuation->collector->merge.sums.age_bytes[age];
        uint64_t found = evacuation->all.age_bytes[age];
        if (recorded != found)
            return FAIL(evacuation->error,
                        "the age table has %" PRIu64 " bytes of age %u, but the heap has %" PRIu64,
                        recorded, age, found);

        uint64_t floating = found - evacuation->reachable.age_bytes[age];
        uint64_t owed = age > 0 && age <= evacuation->plan->tenuring_threshold
                            ? evacuation->before->floating_bytes_by_age[age - 1]
                            : 0;
        if (floating > owed || (is_exact && floating < owed))
            return FAIL(evacuation->error,
                        "wrong tenuring of floating garbage: %" PRIu64
                        " bytes are survivors of age %u, not %" PRIu64,
                        floating, age, owed);
    }
    return true;
}

/*
 * A young pause keeps all the floating garbage. A mixed one frees the part that only dead objects
 * of its own old regions refer to, and the verifier does not keep the graph of the dead to find it.
 */
static bool check_surviving_bytes(const struct evacuation *evacuation)
{
    const struct collector *collector = evacuation->collector;
    uint64_t from_young = 0;
    for (size_t i = 0; i < collector->young_count; i++) {
        const struct region_survival *survival = &collector->survival[i];
        size_t region = (size_t)(survival->region - evacuation->heap->regions);
        const struct region_outcome *outcome = &evacuation->regions[region];
        uint64_t most =
            outcome->reachable_bytes + evacuation->before->regions[region].floating_bytes;
        uint64_t least = evacuation->has_old_regions ? outcome->reachable_bytes : most;
        uint64_t recorded = survival->bytes + outcome->failed_bytes;
        if (recorded < least || recorded > most)
            return FAIL(evacuation->error,
                        "the surviving bytes of region %zu are %" PRIu64
                        " in the record, but %s%" PRIu64 " in the heap",
                        region, recorded,
                        least == most      ? ""
                        : recorded < least ? "at least "
                                           : "at most ",
                        recorded < least ? least : most);
        from_young += survival->bytes;
    }
    return from_young + evacuation->reachable_bytes_copied_from_old <=
               evacuation->all.copied_bytes ||
           FAIL(evacuation->error, "the surviving bytes of young regions include old objects");
}

static bool check_everything(struct evacuation *evacuation)
{
    find_collection_set(evacuation);
    evacuation->survivor_space_ran_out = survivor_space_ran_out(evacuation);
    return check_reachable_objects(evacuation) && count_all_survivors(evacuation) &&
           check_no_garbage_survived(evacuation) && check_use_of_space(evacuation) &&
           check_record(evacuation) && check_age_table(evacuation) &&
           check_surviving_bytes(evacuation) && check_copies_by_partition(evacuation);
}

bool verify_evacuation(const struct verifier *before, struct graph_walk *walk,
                       const struct collector *collector, const struct plan *plan,
                       struct evac_error *error)
{
    const struct heap *heap = collector->heap;
    struct evacuation evacuation = {
        .before = before,
        .heap = heap,
        .collector = collector,
        .plan = plan,
        .walk = walk,
        .error = error,
        .regions = calloc(heap->region_count, sizeof *evacuation.regions),
        .boundaries = calloc(heap->region_count, sizeof *evacuation.boundaries),
    };
    bool passed = evacuation.regions && evacuation.boundaries
                      ? check_everything(&evacuation)
                      : FAIL(error, "out of memory for the verifier");
    free(evacuation.regions);
    free(evacuation.boundaries);
    return passed;
}

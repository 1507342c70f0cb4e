/*
 * The collection set: checking the plan, giving each region its role, eager reclaim of humongous
 * objects, and freeing the evacuated regions.
 */
#include "pause/steps.h"

#include "heap/regions.h"

/* An array with a larger remembered set is no candidate for eager reclaim: too much to scan. */
enum { MAX_CANDIDATE_CARDS = 32 };

bool check_plan(const struct heap *heap, const struct plan *plan, struct evac_error *error)
{
    if (plan->tenuring_threshold > MAX_AGE)
        return FAIL(error, "a tenuring threshold of %u is past %d", plan->tenuring_threshold,
                    MAX_AGE);
    if (plan->optional_count > 0 && !plan->grant)
        return FAIL(error, "the plan has optional regions, but nothing to grant them");

    size_t count = plan->initial_count + plan->optional_count, good = 0;
    for (size_t i = 0; i < count && heap->marking_phase != MARKING_IDLE; i++)
        if (!plan->old_regions[i]->is_retained)
            return FAIL(
                error,
                "old regions cannot be collected during a marking cycle, unless they are retained");
    for (; good < count; good++) {
        struct region_summary *summary = summary_of(heap, plan->old_regions[good]);
        if (plan->old_regions[good]->kind != REGION_OLD || !summary->tracked ||
            summary->role != ROLE_NONE)
            break;
        summary->role = ROLE_OPTIONAL; /* temporary, to detect a region that is named twice */
    }
    for (size_t i = 0; i < good; i++)
        summary_of(heap, plan->old_regions[i])->role = ROLE_NONE;
    return good == count ||
           FAIL(error, "the plan's region %td is named twice, not old or untracked",
                plan->old_regions[good] - heap->regions);
}

static void need_remembered_set(struct collector *collector, struct region *region)
{
    if (region->remembered.count > 0)
        pointer_list_push(&collector->regions_to_merge, region);
}

/* `counter` is the index in surviving_bytes[] that counts the bytes copied out of the region. */
static void add_region(struct collector *collector, struct region *region, size_t counter)
{
    struct region_summary *summary = summary_of(collector->heap, region);
    GUARANTEE(summary->tracked && summary->role != ROLE_EVACUATED && !region->humongous);
    summary->role = ROLE_EVACUATED;
    summary->index = region->young_index = (uint32_t)counter;
    region->partition = summary->partition;
    region->scan_limit = region->bottom; /* scan no card: live objects are scanned as copies */
    need_remembered_set(collector, region);
    if (region->pin_count > 0) { /* it cannot be freed, even if no array turns out to be live */
        atomic_init(&region->evacuation_failed, true);
        collector->record.values[METRIC_PINNED_REGIONS]++;
    }
    collector->record.values[METRIC_COLLECTION_SET_REGIONS]++;
    collector->record.values[METRIC_COLLECTION_SET_USED_BEFORE_BYTES] += region_used_bytes(region);
}

static void add_old_region(struct collector *collector, struct region *region)
{
    pointer_list_push(&collector->collection_set, region);
    collector->record.values[METRIC_RETAINED_REGIONS_COLLECTED] += region->is_retained;
    unsigned partition = summary_of(collector->heap, region)->partition;
    add_region(collector, region, collector->merge.layout.partition_start[partition]);
}

/* Gives each young region a counter of its own, as struct counter_layout describes. */
static void add_young_regions(struct collector *collector)
{
    const struct heap *heap = collector->heap;
    struct counter_layout *layout = &collector->merge.layout;
    void *const *young = collector->collection_set.items;

    size_t in_partition[MAX_PARTITIONS] = {0};
    for (size_t i = 0; i < collector->young_count; i++)
        in_partition[summary_of(heap, young[i])->partition]++;
    for (unsigned partition = 0; partition < heap->partition_count; partition++)
        layout->partition_start[partition + 1] =
            layout->partition_start[partition] + 1 + in_partition[partition];
    for (size_t i = 0; i < collector->young_count; i++) {
        unsigned partition = summary_of(heap, young[i])->partition;
        size_t counter = layout->partition_start[partition + 1] - in_partition[partition]--;
        collector->survival[i] = (struct region_survival){young[i], counter, 0};
        add_region(collector, young[i], counter);
    }
}

void choose_collection_set(struct collector *collector)
{
    struct heap *heap = collector->heap;
    const struct plan *plan = collector->plan;

    /* The young list becomes the collection set. A new one starts, for this pause's survivors. */
    struct pointer_list spare = collector->collection_set;
    collector->collection_set = heap->young_regions;
    heap->young_regions = spare;
    heap->young_regions.count = 0;
    collector->young_count = collector->collection_set.count;
    collector->record.values[METRIC_EDEN_REGIONS] = heap->eden_count;
    heap->eden = NULL;
    heap->eden_count = 0;
    collector->increment_start = collector->optional_done = 0;

    add_young_regions(collector);
    for (size_t i = 0; i < plan->initial_count; i++)
        add_old_region(collector, plan->old_regions[i]);
    for (size_t i = 0; i < plan->optional_count; i++) {
        struct region_summary *summary =
            summary_of(heap, plan->old_regions[plan->initial_count + i]);
        summary->role = ROLE_OPTIONAL;
        summary->index = (uint32_t)i;
    }
}

/*
 * Makes a humongous primitive array a candidate for eager reclaim. It holds no references, so it
 * can be freed without a scan. Its remembered set is merged with the collection set's, so the pause
 * finds every reference to it.
 */
static void consider_for_reclaim(struct collector *collector, struct region *region)
{
    collector->humongous_count++;
    if (object_slots(&collector->heap->view, region->humongous) > 0 ||
        region->remembered.count > MAX_CANDIDATE_CARDS || region->code_roots.count > 0 ||
        region->pin_count > 0)
        return;
    summary_of(collector->heap, region)->role = ROLE_RECLAIM_CANDIDATE;
    atomic_init(&region->reached, false);
    pointer_list_push(&collector->reclaim_candidates, region);
    need_remembered_set(collector, region);
}

void register_regions(struct collector *collector)
{
    struct heap *heap = collector->heap;
    size_t used = 0;
    collector->humongous_count = collector->reclaim_candidates.count = 0;
    for (size_t i = 0; i < heap->region_count; i++) {
        struct region *region = &heap->regions[i];
        used += region_footprint(heap, region);
        if (heap->view.summaries[i].role != ROLE_EVACUATED)
            region->scan_limit = region_top(region);
        if ((char *)region->humongous == region->bottom)
            consider_for_reclaim(collector, region);
    }
    collector->record.values[METRIC_HEAP_USED_BEFORE_BYTES] = used;
    collector->record.values[METRIC_HEAP_USED_AFTER_BYTES] = used;
}

void add_optional_regions(struct collector *collector, size_t count)
{
    const struct plan *plan = collector->plan;
    collector->increment_start = collector->collection_set.count;
    for (size_t i = 0; i < count; i++)
        add_old_region(collector,
                       plan->old_regions[plan->initial_count + collector->optional_done++]);
    collector->record.values[METRIC_OPTIONAL_INCREMENTS]++;
    collector->record.values[METRIC_OPTIONAL_REGIONS] = collector->optional_done;
}

static void drop_optional_slots(void *context, unsigned worker)
{
    const struct collector *collector = context;
    for (size_t i = collector->optional_done; i < collector->plan->optional_count; i++)
        pointer_list_release(&collector->states[worker]->optional_slots[i]);
}

/* Nothing needs repair: cards that point into these regions were logged, as for any tracked one. */
void abandon_optional_regions(struct collector *collector)
{
    const struct plan *plan = collector->plan;
    size_t abandoned = plan->optional_count - collector->optional_done;
    if (abandoned == 0)
        return;
    for (size_t i = collector->optional_done; i < plan->optional_count; i++)
        summary_of(collector->heap, plan->old_regions[plan->initial_count + i])->role = ROLE_NONE;
    run_for_each_state(collector, METRIC_ABANDON_WORKERS, drop_optional_slots,
                       collector->pool->size * (ITEMS_PER_STATE + abandoned));
}

static void free_and_count(struct collector *collector, struct region *region)
{
    collector->record.values[METRIC_HEAP_USED_AFTER_BYTES] -=
        region_footprint(collector->heap, region);
    region_free(collector->heap, region);
}

void reclaim_humongous(struct collector *collector)
{
    struct heap *heap = collector->heap;
    if (collector->humongous_count == 0)
        return;
    uint64_t start = now_ns(), reclaimed = 0;
    for (size_t i = 0; i < collector->reclaim_candidates.count; i++) {
        struct region *first = collector->reclaim_candidates.items[i];
        summary_of(heap, first)->role = ROLE_NONE;
        /* Safe to drop: the scan has logged again those cards that still refer to the array. */
        remembered_set_release(&first->remembered);
        /* Relaxed, with note_tracked_reference(): the end of pool_run() published the flag. */
        if (atomic_load_explicit(&first->reached, memory_order_relaxed))
            continue;
        size_t count = divide_up(object_bytes(&heap->view, first->humongous), heap->region_bytes);
        for (size_t part = 0; part < count; part++)
            free_and_count(collector, first + part);
        collector->record.values[METRIC_EAGER_RECLAIMED_BYTES] += count * heap->region_bytes;
        reclaimed++;
    }
    struct thread_times *times = worker_times(collector, 0);
    times_add(times, METRIC_HUMONGOUS_OBJECTS, collector->humongous_count);
    times_add(times, METRIC_HUMONGOUS_CANDIDATES, collector->reclaim_candidates.count);
    times_add(times, METRIC_HUMONGOUS_RECLAIMED, reclaimed);
    times_end_phase(times, METRIC_EAGER_RECLAIM_NS, start);
}

static void free_regions(struct collector *collector, enum metric_id phase, size_t first,
                         size_t end)
{
    if (first == end)
        return;
    uint64_t start = now_ns();
    for (size_t i = first; i < end; i++) {
        struct region *region = collector->collection_set.items[i];
        if (summary_of(collector->heap, region)->role != ROLE_EVACUATED)
            continue; /* evacuation failed here, and the region is old now */
        free_and_count(collector, region);
        collector->record.values[METRIC_REGIONS_FREED]++;
    }
    times_add(worker_times(collector, 0), phase, now_ns() - start);
}

void free_collection_set(struct collector *collector)
{
    uint64_t start = now_ns();
    for (size_t i = 0; i < collector->young_count; i++) {
        struct region_survival *survival = &collector->survival[i];
        survival->bytes = collector->merge.surviving_bytes[survival->counter];
    }
    remembered_set_release(&collector->heap->young_card_set);
    free_regions(collector, METRIC_FREE_YOUNG_NS, 0, collector->young_count);
    free_regions(collector, METRIC_FREE_NON_YOUNG_NS, collector->young_count,
                 collector->collection_set.count);
    times_end_phase(worker_times(collector, 0), METRIC_FREE_COLLECTION_SET_NS, start);
}

/*
 * Recovery from evacuation failure. A region that still holds live objects cannot be freed, so it
 * becomes an old region, and the engine makes it walkable again.
 */
#include "pause/steps.h"

#include "engine/self_forwarding.h"
#include "heap/preserved_marks.h"
#include "heap/regions.h"

bool allocation_has_failed(const struct collector *collector)
{
    /* Relaxed: see struct collector. */
    return atomic_load_explicit(&collector->allocation_failed, memory_order_relaxed);
}

static bool cleans_up_in_chunks(const struct collector *collector)
{
    return collector->plan->on_failure.cleans_up_in_chunks &&
           engine_self_forwards(collector->engine->type);
}

/* Workers claim whole regions, or as in G1, 64 chunks of a 1 MiB region and 256 of a 32 MiB one. */
static size_t chunks_per_region(const struct collector *collector)
{
    unsigned region_shift = collector->heap->view.region_shift;
    return cleans_up_in_chunks(collector) ? (size_t)1 << (region_shift / 2 - 4) : 1;
}

/*
 * The work is estimated as the most objects that the failed regions could hold, since the walk of a
 * region visits the dead ones too.
 */
static unsigned recovery_workers(const struct collector *collector)
{
    const struct heap *heap = collector->heap;
    size_t regions = collector->failed_regions.count;
    size_t objects = regions * heap->region_bytes / min_object_bytes(heap->view.layout);
    return (unsigned)min_size(workers_for(collector, objects),
                              regions * chunks_per_region(collector));
}

static void recover_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct thread_state *state = collector->states[worker];
    const struct pointer_list *failed = &collector->failed_regions;
    bool in_chunks = cleans_up_in_chunks(collector);
    size_t chunks = chunks_per_region(collector);
    size_t chunk_bytes = collector->heap->region_bytes / chunks;
    uint64_t start = now_ns();
    for (size_t i; claim_next(&collector->region_claim, failed->count * chunks, &i);) {
        struct region *region = failed->items[i / chunks];
        state->kept_bytes = 0;
        if (in_chunks)
            remove_self_forwards_in_chunk(state, region, region->bottom + i % chunks * chunk_bytes,
                                          chunk_bytes);
        else
            collector->engine->type->recover(state, region);
        /* Relaxed, with the region's other chunks: the end of pool_run() publishes the sum. */
        atomic_fetch_add_explicit(&region->failed_bytes, (uint32_t)state->kept_bytes,
                                  memory_order_relaxed);
    }
    times_end_phase(worker_times(collector, worker), METRIC_REMOVE_SELF_FORWARDS_NS, start);
}

void recover_failed_regions(struct collector *collector)
{
    collector->failed_regions.count = 0;
    collector->record.evacuation_failed =
        allocation_has_failed(collector) || collector->record.values[METRIC_PINNED_REGIONS] > 0;
    if (!collector->record.evacuation_failed)
        return;

    uint64_t *totals = collector->record.values;
    for (size_t i = 0; i < collector->collection_set.count; i++) {
        struct region *region = collector->collection_set.items[i];
        /* Relaxed, with count_failed_object(): the end of pool_run() published the flag. */
        if (!atomic_load_explicit(&region->evacuation_failed, memory_order_relaxed))
            continue;
        (collector->plan->on_failure.retains_regions ? region_retain
                                                     : region_make_old)(collector->heap, region);
        atomic_init(&region->failed_bytes, 0);
        pointer_list_push(&collector->failed_regions, region);
        totals[METRIC_FAILED_REGIONS]++;
    }
    claim_reset(&collector->region_claim);
    run_on(collector, METRIC_RECOVERY_WORKERS, recover_share, recovery_workers(collector));
    for (size_t i = 0; i < collector->failed_regions.count; i++)
        totals[METRIC_COLLECTION_SET_USED_AFTER_BYTES] +=
            region_used_bytes(collector->failed_regions.items[i]);
}

void recalculate_used(struct collector *collector)
{
    if (!collector->record.evacuation_failed)
        return;
    uint64_t start = now_ns();
    collector->record.values[METRIC_HEAP_USED_AFTER_BYTES] = heap_used_bytes(collector->heap);
    times_end_phase(worker_times(collector, 0), METRIC_RECALCULATE_USED_NS, start);
}

static void restore_own_marks(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct pointer_list *preserved = &collector->states[worker]->preserved_marks;
    uint64_t start = now_ns();
    restore_marks(preserved);
    times_end_phase(worker_times(collector, worker), METRIC_RESTORE_MARKS_NS, start);
}

void restore_preserved_marks(struct collector *collector)
{
    if (!collector->record.evacuation_failed)
        return;
    /* Relaxed: see struct collector. */
    size_t preserved = atomic_load_explicit(&collector->preserved_marks, memory_order_relaxed);
    if (preserved > 0 || !forwards_by_bit(collector->states[0]))
        run_for_each_state(collector, METRIC_RESTORE_MARKS_WORKERS, restore_own_marks,
                           preserved + collector->pool->size * ITEMS_PER_STATE);
}

static void clear_bitmap_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct heap *heap = collector->heap;
    const struct pointer_list *failed = &collector->failed_regions;
    uint64_t start = now_ns();
    for (size_t i; claim_next(&collector->region_claim, failed->count, &i);) {
        const struct region *region = failed->items[i];
        /* Marking sets bits only below TAMS, so every bit here is that of a failed object. */
        GUARANTEE(region->top_at_mark_start == region->bottom);
        memset(&heap->mark_bits[mark_bit_of(heap, region->bottom) / 64], 0,
               heap->region_bytes / WORD_BYTES / 8);
    }
    times_end_phase(worker_times(collector, worker), METRIC_CLEAR_FAILED_BITMAPS_NS, start);
}

void clear_failed_bitmaps(struct collector *collector)
{
    if (!collector->record.evacuation_failed || !cleans_up_in_chunks(collector))
        return;
    size_t words =
        collector->failed_regions.count * collector->heap->region_bytes / WORD_BYTES / 64;
    claim_reset(&collector->region_claim);
    /* The work is counted in cache lines of the bitmap. A worker claims a region at a time. */
    size_t workers = min_size(workers_for(collector, words / 8), collector->failed_regions.count);
    run_on(collector, METRIC_CLEAR_BITMAPS_WORKERS, clear_bitmap_share, (unsigned)workers);
}

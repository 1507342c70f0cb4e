/*
 * The copy-forward engine: the evacuation of OpenJ9's Balanced collector.
 *
 * It has no task per object, and no stealing. As in Cheney's algorithm, the unscanned copies are
 * the work queue. A copy/scan cache describes a run of them, and workers share whole caches through
 * locked lists (caches.c, groups.c, scan.c).
 *
 * If a copy finds no room, the evacuation aborts. Workers go on copying what still fits. After a
 * barrier they all switch to marking the remaining objects in place (in_place.c, packets.c).
 */
#include "engine/copy_forward/parts.h"

#include "heap/cards.h"
#include "heap/regions.h"
#include "platform/claim.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    SETTING_SCAN_ORDER,
    SETTING_MARKED_SHARE,
    SETTING_KEPT_REGIONS,
    SETTING_CACHE_LIMIT,
    SETTING_PACKET_LIMIT
};

/*
 * Allocates up to `*count` items, as far as `*items_left` allows. They are freed with the engine.
 */
void *allocate_shared(struct copy_forward *engine, size_t *items_left, size_t *count,
                      size_t item_bytes)
{
    struct pointer_list *all = &engine->allocations;
    pthread_mutex_lock(&engine->lock);
    *count = min_size(*count, *items_left);
    void *items = *count > 0 && (all->count < all->capacity || pointer_list_grow(all))
                      ? malloc(*count * item_bytes)
                      : NULL;
    if (items) {
        pointer_list_push(all, items);
        *items_left -= *count;
        engine->allocated_bytes += *count * item_bytes;
    }
    pthread_mutex_unlock(&engine->lock);
    return items;
}

static struct worker *worker_of(struct engine *engine, const struct thread_state *state)
{
    return ((struct copy_forward *)engine)->workers[state->worker];
}

/*
 * Waits at the barrier, and records the wait as a stall. `count` is that kind of stall's counter.
 */
static void stall_at_barrier(struct worker *worker, enum statistic count,
                             void (*decide)(void *engine))
{
    uint64_t start = now_ns();
    monitor_barrier(&worker->engine->monitor, decide, worker->engine);
    uint64_t elapsed = now_ns() - start;
    tally(worker, count, 1);
    tally(worker, count + (STAT_SYNC_STALL_TIME_NS - STAT_SYNC_STALL_COUNT), elapsed);
    worker->state->work.termination_ns += elapsed;
}

static struct range share_of_regions(const struct worker *worker)
{
    const struct pool *pool = worker->engine->pool;
    size_t count = worker->state->heap->region_count;
    return (struct range){pool_share_start(pool, worker->state->worker, count),
                          pool_share_start(pool, worker->state->worker + 1, count)};
}

static bool is_in_collection_set(const void *heap, uint32_t card)
{
    return view_summary(&((const struct heap *)heap)->view, card_start(heap, card))->role ==
           ROLE_EVACUATED;
}

/* Removes remembered cards that lie in the collection set, as they are about to become stale. */
static void prune_remembered_sets(struct worker *worker)
{
    struct heap *heap = worker->state->heap;
    for (struct range range = share_of_regions(worker); range.first < range.end; range.first++) {
        struct region_summary summary = heap->view.summaries[range.first];
        if (summary.role == ROLE_NONE && summary.tracked)
            remembered_set_remove_if(&heap->regions[range.first].remembered, is_in_collection_set,
                                     heap);
        worker->regions_kept +=
            summary.role == ROLE_EVACUATED && is_chosen_to_stay(worker->engine, summary);
    }
}

static void count_scan_lists(void *context)
{
    struct copy_forward *engine = context;
    engine->list_count = 1 + engine->workers[0]->state->heap->young_partition_count;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct worker *worker = worker_of(engine, state);
    worker->state = state;
    worker->may_mark_in_place = worker->engine->marked_share > 0 || state->has_pinned_regions;
    worker->regions_opened[0] = worker->regions_opened[1] = worker->regions_kept =
        worker->compacted_bytes = 0;
    worker->statistics.values[STAT_GC_COUNT] = worker->engine->statistics.values[STAT_GC_COUNT];
    prune_remembered_sets(worker);
    stall_at_barrier(worker, STAT_IRRS_STALL_COUNT, count_scan_lists);
}

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        visit_root(worker_of(engine, state), slots[i]);
}

static bool has_shared_work(const void *context)
{
    const struct copy_forward *engine = context;
    for (unsigned i = 0; i < engine->list_count; i++)
        if (shared_list_has_items(&engine->scan_lists[i]))
            return true;
    return shared_list_has_items(&engine->full_packets);
}

static bool await_work(struct worker *worker)
{
    struct work_stats *work = &worker->state->work;
    struct stalls stalls = {0};
    uint64_t start = now_ns();
    bool has_work =
        monitor_await_work(&worker->engine->monitor, has_shared_work, worker->engine, &stalls);
    work->termination_attempts++;
    work->termination_ns += now_ns() - start;
    tally(worker, STAT_WORK_STALL_COUNT, stalls.work_count);
    tally(worker, STAT_WORK_STALL_TIME_NS, stalls.work_ns);
    tally(worker, STAT_COMPLETE_STALL_COUNT, stalls.complete_count);
    tally(worker, STAT_COMPLETE_STALL_TIME_NS, stalls.complete_ns);
    return has_work;
}

static struct cache *next_own_cache(struct worker *worker)
{
    struct cache *cache = own_unscanned_cache(worker);
    if (!cache) {
        cache = worker->deferred;
        worker->deferred = NULL;
    }
    return cache;
}

/* Scans until no worker has work left. Prefers its own work to shared, and caches to packets. */
static void drain(struct worker *worker)
{
    for (;;) {
        struct cache *cache = next_own_cache(worker);
        struct entry entry;
        if (!cache && pop_own_entry(worker, &entry))
            scan_entry(worker, entry);
        else if (cache || (cache = take_shared_cache(worker)))
            scan_cache(worker, cache);
        else if (!take_shared_packet(worker) && !await_work(worker))
            return;
    }
}

/* Run by the last worker to reach the barrier after drain(). */
static void decide_next_step(void *context)
{
    struct copy_forward *engine = context;
    /* Relaxed, with reserve_or_abort(): every worker is at the barrier, whose lock orders this. */
    bool switches =
        !engine->is_marking && atomic_load_explicit(&engine->aborted, memory_order_relaxed);
    engine->is_marking |= switches;
    engine->next_step = switches                               ? STEP_MARK_IN_PLACE
                        : engine->overflowed_regions.count > 0 ? STEP_HANDLE_OVERFLOW
                                                               : STEP_DONE;
}

/*
 * After an abort: revisits the slots whose targets found no room, and marks those in place. OpenJ9
 * scans its roots again instead, but our pause supplies each root only once.
 */
static void resolve_by_marking(struct worker *worker)
{
    worker->may_mark_in_place = true;
    worker->state->lost_tasks |= worker->unresolved.lost_items;
    while (worker->unresolved.count > 0)
        visit_root(worker, pointer_list_pop(&worker->unresolved));
}

/* Scans the objects that one region's mark bits recorded when the work packets ran out. */
static void handle_overflow(struct worker *worker)
{
    struct pointer_list objects = {0};
    collect_overflowed(worker, &objects);
    stall_at_barrier(worker, STAT_MARK_STALL_COUNT, NULL);
    tally(worker, STAT_OBJECTS_SCANNED_FROM_OVERFLOWED_REGION, objects.count);
    for (size_t i = 0; i < objects.count; i++)
        scan_entry(worker, whole_object(worker, objects.items[i]));
    worker->state->lost_tasks |= objects.lost_items;
    pointer_list_release(&objects);
}

/*
 * Chooses new addresses in the regions that keep objects, then updates the slots that point there.
 * No increment follows one that keeps an unpinned region, so this happens once for each region. A
 * pinned one is only swept.
 */
static void compact_kept_regions(struct worker *worker)
{
    struct heap *heap = worker->state->heap;
    /* Relaxed, with count_failed_object(): the flags were set before the last barrier. */
    for (struct range range = share_of_regions(worker); range.first < range.end; range.first++)
        if (atomic_load_explicit(&heap->regions[range.first].evacuation_failed,
                                 memory_order_relaxed) &&
            heap->regions[range.first].pin_count == 0)
            plan_compaction(worker, &heap->regions[range.first]);
    stall_at_barrier(worker, STAT_SYNC_STALL_COUNT, NULL);
    update_staying_slots(worker);
}

static void drain_and_terminate(struct engine *base, struct thread_state *state)
{
    struct worker *worker = worker_of(base, state);
    struct copy_forward *engine = worker->engine;
    for (enum statistic stall = STAT_ABORT_STALL_COUNT;; stall = STAT_MARK_STALL_COUNT) {
        drain(worker);
        stall_at_barrier(worker, stall, decide_next_step);
        if (engine->next_step == STEP_DONE)
            break;
        (engine->next_step == STEP_MARK_IN_PLACE ? resolve_by_marking : handle_overflow)(worker);
    }
    GUARANTEE(!worker->scanning && !worker->deferred && worker->unresolved.count == 0);
    if (engine->compacts)
        compact_kept_regions(worker);
    close_groups(worker);
    if (state->worker == 0)
        engine->statistics.values[STAT_END_TIME_NS] = now_ns();
    statistics_merge(&engine->statistics, &engine->lock, &worker->statistics);
    statistics_clear(&worker->statistics);
}

static void prepare(struct engine *base)
{
    struct copy_forward *engine = (struct copy_forward *)base;
    if (engine->pause_is_open)
        return; /* a later increment of the same pause: keep its abort state */
    engine->pause_is_open = true;
    engine->is_marking = false;
    atomic_init(&engine->aborted, false);
    statistics_clear(&engine->statistics);
    engine->statistics.values[STAT_GC_COUNT]++;
    engine->statistics.values[STAT_START_TIME_NS] = now_ns();
}

static void describe_heap(uint64_t *values, const struct heap *heap,
                          const struct pause_record *record)
{
    const uint64_t *pause = record->values;
    values[STAT_TOTAL_MEMORY_AFTER] = heap_capacity_regions(heap) * heap->region_bytes;
    values[STAT_TOTAL_MEMORY_BEFORE] =
        values[STAT_TOTAL_MEMORY_AFTER] - pause[METRIC_HEAP_EXPANDED_BYTES];
    values[STAT_FREE_MEMORY_BEFORE] =
        values[STAT_TOTAL_MEMORY_BEFORE] - pause[METRIC_HEAP_USED_BEFORE_BYTES];
    values[STAT_FREE_MEMORY_AFTER] =
        values[STAT_TOTAL_MEMORY_AFTER] - pause[METRIC_HEAP_USED_AFTER_BYTES];
    values[STAT_HEAP_EXPANDED_BYTES] = pause[METRIC_HEAP_EXPANDED_BYTES];
    values[STAT_HEAP_EXPANDED_COUNT] = pause[METRIC_HEAP_EXPANDED_BYTES] / heap->region_bytes;
    values[STAT_HEAP_EXPANDED_TIME_NS] = pause[METRIC_HEAP_EXPANSION_NS];
    values[STAT_EDEN_EVACUATE_REGION_COUNT] = pause[METRIC_EDEN_REGIONS];
    values[STAT_NON_EDEN_EVACUATE_REGION_COUNT] =
        pause[METRIC_COLLECTION_SET_REGIONS] - pause[METRIC_EDEN_REGIONS];
    values[STAT_OBJECTS_CARD_CLEAN] = record_or_zero(record, METRIC_CARD_OBJECTS);
    values[STAT_BYTES_CARD_CLEAN] = record_or_zero(record, METRIC_CARD_OBJECT_BYTES);
}

static void report(struct engine *base, const struct pause_record *record,
                   uint64_t counters[MAX_ENGINE_COUNTERS])
{
    struct copy_forward *engine = (struct copy_forward *)base;
    uint64_t *values = engine->statistics.values;
    describe_heap(values, engine->workers[0]->state->heap, record);
    for (unsigned i = 0; i < engine->pool->size; i++) {
        const struct worker *worker = engine->workers[i];
        values[STAT_EDEN_SURVIVOR_REGION_COUNT] += worker->regions_opened[0];
        values[STAT_NON_EDEN_SURVIVOR_REGION_COUNT] += worker->regions_opened[1];
        values[STAT_NON_EVACUATE_REGION_COUNT] += worker->regions_kept;
        values[STAT_EXTERNAL_COMPACT_BYTES] += worker->compacted_bytes;
    }
    memcpy(counters, values, sizeof engine->statistics.values);
    if (values[STAT_SCAN_CACHE_OVERFLOW])
        forget_carved_caches(engine);
    engine->pause_is_open = false;
}

static size_t memory_bytes(const struct engine *base)
{
    const struct copy_forward *engine = (const struct copy_forward *)base;
    size_t bytes = sizeof *engine + engine->allocated_bytes;
    for (unsigned i = 0; i < engine->pool->size; i++) {
        const struct worker *worker = engine->workers[i];
        bytes += sizeof *worker +
                 (worker->unresolved.capacity + worker->staying.capacity) * sizeof(void *);
    }
    return bytes;
}

static size_t worker_memory(const struct engine *engine, unsigned worker,
                            struct extent parts[MAX_WORKER_PARTS])
{
    parts[0] = (struct extent){(char *)((const struct copy_forward *)engine)->workers[worker],
                               sizeof(struct worker)};
    return 1;
}

static void destroy(struct engine *base)
{
    struct copy_forward *engine = (struct copy_forward *)base;
    for (unsigned i = 0; i < engine->pool->size && engine->workers[i]; i++) {
        pointer_list_release(&engine->workers[i]->unresolved);
        pointer_list_release(&engine->workers[i]->staying);
        memory_unmap(engine->workers[i], sizeof(struct worker));
    }
    for (size_t i = 0; i < COUNT_OF(engine->scan_lists); i++)
        shared_list_release(&engine->scan_lists[i]);
    shared_list_release(&engine->free_caches);
    shared_list_release(&engine->full_packets);
    shared_list_release(&engine->free_packets);
    while (engine->allocations.count > 0)
        free(pointer_list_pop(&engine->allocations));
    pointer_list_release(&engine->allocations);
    pointer_list_release(&engine->overflowed_regions);
    monitor_release(&engine->monitor);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}

static bool allocate_parts(struct copy_forward *engine)
{
    const struct pool *pool = engine->pool;
    bool ok = shared_list_init(&engine->free_caches, pool->size) &&
              shared_list_init(&engine->full_packets, pool->size) &&
              shared_list_init(&engine->free_packets, pool->size);
    for (size_t i = 0; ok && i <= pool->nodes.count; i++)
        ok = shared_list_init(&engine->scan_lists[i], pool->size);
    for (unsigned i = 0; ok && i < pool->size; i++)
        if ((ok = (engine->workers[i] = pool_map_local(pool, i, sizeof(struct worker))) != NULL))
            engine->workers[i]->engine = engine;
    return ok;
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct copy_forward *engine =
        memory_allocate_aligned(sizeof *engine + pool->size * sizeof(struct worker *));
    if (!engine)
        return NULL;
    const double *settings = options->settings;
    engine->pool = pool;
    engine->order = (enum scan_order)settings[SETTING_SCAN_ORDER];
    engine->fixed_cache_bytes = options->lab_bytes;
    engine->marked_share = settings[SETTING_MARKED_SHARE];
    engine->base.keeps_regions = engine->marked_share > 0;
    engine->compacts = settings[SETTING_KEPT_REGIONS] > 0;
    engine->caches_left =
        settings[SETTING_CACHE_LIMIT] > 0 ? (size_t)settings[SETTING_CACHE_LIMIT] : SIZE_MAX;
    engine->packets_left = settings[SETTING_PACKET_LIMIT] > 0
                               ? (size_t)settings[SETTING_PACKET_LIMIT]
                               : 2048 + 16 * (size_t)pool->size;
    monitor_init(&engine->monitor, pool->size);
    pthread_mutex_init(&engine->lock, NULL);
    if (allocate_parts(engine))
        return &engine->base;
    destroy(&engine->base);
    return NULL;
}

#define STATISTIC_TERM(id, key, merging, help) {key, help},

const struct engine_type copy_forward_engine = {
    .name = "copy-forward",
    .summary = "OpenJ9 Balanced: copy/scan caches, per-node lists, wait/notify, abort into marking",
    .honours_pins = true,
    .counters = {COPY_FORWARD_STATISTICS(STATISTIC_TERM)},
    .settings =
        {
            [SETTING_SCAN_ORDER] =
                {"scan_order", "the order in which copies are scanned (auto: hot-fields)",
                 (const struct engine_term[]){
                     [ORDER_HOT_FIELDS] =
                         {"hot-fields",
                          "breadth-first, with each first field's chain copied at once"},
                     [ORDER_BREADTH_FIRST] = {"breadth-first", "a Cheney scan of each cache"},
                     [ORDER_HIERARCHICAL] =
                         {"hierarchical",
                          "prefers the cache that is being filled (Siegwart and Hirzel)"},
                     [ORDER_DEPTH_FIRST] = {"depth-first",
                                            "a bounded stack that spills to work packets"},
                     {0}}},
            [SETTING_MARKED_SHARE] =
                {"marked_share", "the share of young regions that are marked instead of evacuated",
                 .max = 1, .is_fraction = true},
            [SETTING_KEPT_REGIONS] =
                {"kept_regions", "what becomes of regions that are not emptied (auto: sweep)",
                 (const struct engine_term[]){{"sweep", "dead objects become fillers"},
                                              {"compact", "live ones slide to the region's bottom"},
                                              {0}}},
            [SETTING_CACHE_LIMIT] = {"cache_limit",
                                     "cache descriptors outside the heap (auto: any number)",
                                     .min = 1, .max = 1e9},
            [SETTING_PACKET_LIMIT] = {"packet_limit", "work packets (auto: 2048, and 16 a worker)",
                                      .min = 1, .max = 1e9},
        },
    .create = create,
    .destroy = destroy,
    .memory_bytes = memory_bytes,
    .worker_memory = worker_memory,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = copied_or_marked_survivor,
    .recover = sweep_or_slide,
    .flush = flush_labs,
    .report = report,
};

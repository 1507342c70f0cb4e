/* Creating and destroying a collector: its engine, per-thread states and tables. */
#include "pause/collector.h"

#include "pause/steps.h"

#include <stdlib.h>

static bool allocate_parts(struct collector *collector, const struct engine_type *engine,
                           const struct engine_options *options)
{
    struct heap *heap = collector->heap;
    struct pool *pool = collector->pool;
    size_t counters = (size_t)heap->region_count + heap->partition_count;
    if (!(collector->states = calloc(pool->size, sizeof(struct thread_state *))))
        return false;

    for (unsigned worker = 0; worker < pool->size; worker++) {
        struct thread_state *state = thread_state_create(pool, worker, counters);
        if (!state)
            return false;
        collector->states[worker] = state;
        state->heap = heap;
        state->labs.destinations = &collector->destinations;
        for (unsigned partition = 0; partition < heap->young_partition_count; partition++)
            if (heap->partitions[partition].node == pool->workers[worker].place->memory_node)
                state->partition = partition;
    }
    collector->engine = engine->create(pool, options);
    if (collector->engine)
        collector->engine->type = engine;
    collector->survival = calloc(heap->region_count, sizeof *collector->survival);
    return collector->engine && collector->survival &&
           phase_times_init(&collector->times, pool->size) &&
           merge_init(&collector->merge, collector->states, pool->size, counters,
                      heap->partition_count, pool->size) &&
           card_chunks_init(&collector->chunks, heap);
}

struct collector *collector_create(struct heap *heap, struct pool *pool,
                                   const struct engine_type *engine,
                                   const struct engine_options *options, struct evac_error *error)
{
    if (options->lab_bytes % WORD_BYTES != 0 || options->lab_bytes > heap->region_bytes / 2) {
        error_format(error, "a PLAB of %zu bytes is not whole words up to half a region",
                     options->lab_bytes);
        return NULL;
    }
    struct collector *collector = memory_allocate_aligned(sizeof *collector);
    if (collector) {
        collector->heap = heap;
        collector->pool = pool;
        collector->items_per_worker = ITEMS_PER_WORKER;
        record_clear(&collector->record);
        destinations_init(&collector->destinations, heap, engine->shares_old_region);
    }
    if (!collector || !allocate_parts(collector, engine, options)) {
        error_format(error, "out of memory for the state of %u workers", pool->size);
        collector_destroy(collector);
        return NULL;
    }
    return collector;
}

void collector_destroy(struct collector *collector)
{
    if (!collector)
        return;
    if (collector->engine)
        collector->engine->type->destroy(collector->engine);
    for (unsigned worker = 0; collector->states && worker < collector->pool->size; worker++)
        thread_state_destroy(collector->states[worker]);
    free(collector->states);
    free(collector->survival);
    phase_times_release(&collector->times);
    merge_release(&collector->merge);
    card_chunks_release(&collector->chunks);
    destinations_release(&collector->destinations);
    pointer_list_release(&collector->collection_set);
    pointer_list_release(&collector->reclaim_candidates);
    pointer_list_release(&collector->regions_to_merge);
    pointer_list_release(&collector->failed_regions);
    free(collector);
}

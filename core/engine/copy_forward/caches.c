/* Copy/scan cache descriptors: allocating them, and the scan lists on which workers share them. */
#include "engine/copy_forward/parts.h"

#define CARVED_BYTES (8 * KIB)

/* Returns the first of some new descriptors, and puts the others on the free list. */
static struct cache *add_descriptors(struct worker *worker, struct cache *caches, size_t count,
                                     bool are_carved)
{
    for (size_t i = 0; i < count; i++) {
        caches[i].is_carved = are_carved;
        if (i > 0)
            free_cache(worker, &caches[i]);
    }
    return caches;
}

static struct cache *more_descriptors(struct worker *worker)
{
    struct copy_forward *engine = worker->engine;
    size_t count = max_size(16, 4 * (size_t)engine->pool->size);
    struct cache *caches = allocate_shared(engine, &engine->caches_left, &count, sizeof *caches);
    if (caches)
        return add_descriptors(worker, caches, count, false);

    /* Scan cache overflow: carve descriptors from a heap filler. They last until the pause ends. */
    worker->statistics.values[STAT_SCAN_CACHE_OVERFLOW] = 1;
    struct extent piece = reserve_for_descriptors(worker, CARVED_BYTES);
    if (!piece.start)
        return NULL;
    size_t filler_header = array_bytes(worker->state->view.layout, 0, WORD_BYTES);
    return add_descriptors(worker, (void *)(piece.start + filler_header),
                           (piece.bytes - filler_header) / sizeof *caches, true);
}

struct cache *acquire_cache(struct worker *worker)
{
    tally(worker, STAT_ACQUIRE_FREE_LIST_COUNT, 1);
    struct cache *cache =
        worker->spare ? worker->spare
                      : shared_list_pop(&worker->engine->free_caches, worker->state->worker);
    worker->spare = NULL;
    if (cache || (cache = more_descriptors(worker)))
        *cache = (struct cache){.is_carved = cache->is_carved};
    return cache;
}

void free_cache(struct worker *worker, struct cache *cache)
{
    shared_list_push(&worker->engine->free_caches, worker->state->worker, &cache->link);
}

void publish_cache(struct worker *worker, struct cache *cache)
{
    shared_list_push(&worker->engine->scan_lists[cache->list], worker->state->worker, &cache->link);
    monitor_notify(&worker->engine->monitor);
}

static struct cache *take_from(struct worker *worker, unsigned index)
{
    struct shared_list *list = &worker->engine->scan_lists[index];
    struct cache *cache = shared_list_pop(list, worker->state->worker);
    if (cache && monitor_waiting(&worker->engine->monitor) > 0 && shared_list_has_items(list))
        monitor_notify(&worker->engine->monitor);
    return cache;
}

/* Takes a cache to scan: from its own node's list, then the old list, then the other nodes'. */
struct cache *take_shared_cache(struct worker *worker)
{
    unsigned partition = worker->state->partition, partitions = worker->engine->list_count - 1;
    tally(worker, STAT_ACQUIRE_SCAN_LIST_COUNT, 1);
    struct cache *cache = take_from(worker, 1 + partition);
    if (!cache)
        cache = take_from(worker, OLD_LIST);
    for (unsigned step = 1; !cache && step < partitions; step++)
        if ((cache = take_from(worker, 1 + (partition + step) % partitions)))
            worker->state->work.remote_steals++;
    worker->state->work.steal_attempts++;
    worker->state->work.steals += cache != NULL;
    return cache;
}

/* After a pause: drops the descriptors that were carved from the heap from the free list. */
void forget_carved_caches(struct copy_forward *engine)
{
    struct link *kept = NULL;
    for (struct cache *cache; (cache = shared_list_pop(&engine->free_caches, 0));) {
        if (!cache->is_carved) {
            cache->link.next = kept;
            kept = &cache->link;
        }
    }
    for (unsigned i = 0; kept; i++) {
        struct link *next = kept->next;
        shared_list_push(&engine->free_caches, i % engine->pool->size, kept);
        kept = next;
    }
}

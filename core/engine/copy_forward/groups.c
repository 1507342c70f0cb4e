/*
 * Allocating space for copies. In each compact group, a worker has one open cache that it copies
 * into, and at most one remainder: the unused tail of an earlier cache, saved for reuse.
 */
#include "engine/copy_forward/parts.h"

#include "heap/cards.h"

enum {
    SMALL_TAIL_BYTES = 768, /* a smaller tail is discarded; a larger object is allocated directly */
    LEAST_CACHE_BYTES = 11 * SMALL_TAIL_BYTES, /* 8 KiB and 128 KiB, rounded up to a multiple */
    MOST_CACHE_BYTES = 171 * SMALL_TAIL_BYTES,
    CACHES_PER_GROUP = 10,      /* so that the last one, half full, wastes 5% */
    REUSABLE_TAIL_BYTES = 2048, /* OpenJ9 returns a final tail this large to its free list */
};

static bool has_age_zero(size_t group)
{
    return group < OLD_GROUP && group % MAX_AGE == 0;
}

static struct lab_stats *lab_stats_of(struct worker *worker, size_t group)
{
    return &worker->state->labs.stats[space_of(group)];
}

static void discard(struct worker *worker, size_t group, struct extent tail)
{
    if (tail.bytes == 0)
        return;
    heap_fill(worker->state->heap, tail.start, tail.bytes);
    lab_stats_of(worker, group)->wasted_bytes += tail.bytes;
    tally(worker, by_origin(STAT_COPY_DISCARD_BYTES_EDEN, has_age_zero(group)), tail.bytes);
}

/* Closes a group's cache: saves or discards its tail, and publishes it if it needs scanning. */
static void retire_open_cache(struct worker *worker, size_t index)
{
    struct group *group = &worker->groups[index];
    struct cache *cache = group->open;
    if (!cache)
        return;
    GUARANTEE(cache->is_open && cache->scan <= cache->top && cache->top <= cache->limit);
    group->open = NULL;
    cache->is_open = false;

    struct extent tail = {cache->top, (size_t)(cache->limit - cache->top)};
    bool is_saved = tail.bytes >= SMALL_TAIL_BYTES && tail.bytes > group->remainder.bytes;
    discard(worker, index, is_saved ? group->remainder : tail);
    if (is_saved) {
        group->remainder = tail;
        tally(worker, STAT_TLH_REMAINDER_COUNT, 1);
    }

    if (cache == worker->scanning)
        return;
    if (cache->scan < cache->top && worker->engine->order != ORDER_DEPTH_FIRST) {
        tally(worker, STAT_RELEASE_SCAN_LIST_COUNT, 1);
        publish_cache(worker, cache);
    } else if (!worker->spare && !cache->is_carved) {
        worker->spare = cache;
    } else {
        free_cache(worker, cache);
    }
}

/* The size of the next cache. In hierarchical order it is the unit of locality, so stays small. */
static size_t cache_bytes(const struct worker *worker, const struct group *group)
{
    const struct copy_forward *engine = worker->engine;
    if (engine->fixed_cache_bytes)
        return engine->fixed_cache_bytes;
    size_t bytes = engine->order == ORDER_HIERARCHICAL
                       ? 0
                       : max_size(group->copied_bytes, group->expected_bytes) / CACHES_PER_GROUP;
    bytes = min_size(min_size(bytes, MOST_CACHE_BYTES), worker->state->heap->region_bytes / 4);
    return max_size(bytes / WORD_BYTES * WORD_BYTES, LEAST_CACHE_BYTES);
}

/* Adds a group to the worker's sorted list of the groups in use. */
static void list_group(struct worker *worker, size_t index)
{
    if (worker->groups[index].is_listed)
        return;
    worker->groups[index].is_listed = true;
    size_t at = worker->listed_count++;
    for (; at > 0 && worker->listed_groups[at - 1] > index; at--)
        worker->listed_groups[at] = worker->listed_groups[at - 1];
    worker->listed_groups[at] = (uint16_t)index;
}

static struct extent take_fresh(struct worker *worker, size_t index, size_t least, size_t most)
{
    struct group *group = &worker->groups[index];
    list_group(worker, index);
    if (group->failed_bytes && least >= group->failed_bytes)
        return (struct extent){0};
    struct extent piece = destinations_allocate(worker->state->labs.destinations, space_of(index),
                                                partition_of(index), least, most);
    if (!piece.start)
        group->failed_bytes = least;
    else if (piece.start == region_of(worker->state->heap, piece.start)->bottom)
        worker->regions_opened[!has_age_zero(index)]++;
    return piece;
}

static struct extent take_room(struct worker *worker, size_t index, size_t bytes)
{
    struct group *group = &worker->groups[index];
    struct lab_stats *stats = lab_stats_of(worker, index);
    struct layout layout = worker->state->view.layout;
    struct extent piece = group->remainder;
    if (fits(layout, piece.bytes, bytes)) {
        group->remainder = (struct extent){0};
    } else if (bytes > SMALL_TAIL_BYTES) {
        piece = take_fresh(worker, index, bytes, bytes);
        stats->direct_bytes += piece.bytes;
        stats->direct_allocations += piece.start != NULL;
    } else {
        size_t least = bytes + min_object_bytes(layout);
        piece = take_fresh(worker, index, least, max_size(cache_bytes(worker, group), least));
        stats->allocated_bytes += piece.bytes;
        stats->refills += piece.start != NULL;
    }
    return piece;
}

/* Returns an open cache with room for the object, or NULL if there is no space or no descriptor. */
struct cache *reserve_cache(struct worker *worker, size_t index, size_t bytes)
{
    struct group *group = &worker->groups[index];
    if (group->open &&
        fits(worker->state->view.layout, (size_t)(group->open->limit - group->open->top), bytes))
        return group->open;
    struct extent piece = take_room(worker, index, bytes);
    if (!piece.start)
        return NULL;
    retire_open_cache(worker, index);
    struct cache *cache = acquire_cache(worker);
    if (!cache) {
        discard(worker, index, piece);
        return NULL;
    }
    cache->scan = cache->top = piece.start;
    cache->limit = piece.start + piece.bytes;
    cache->list = index >= OLD_GROUP
                      ? OLD_LIST
                      : (uint8_t)(1 + view_summary(&worker->state->view, piece.start)->partition);
    cache->is_open = true;
    return group->open = cache;
}

/* Heap space to carve descriptors from. It is formatted as a filler, and counts as waste. */
struct extent reserve_for_descriptors(struct worker *worker, size_t bytes)
{
    size_t partition = worker->state->partition, old = OLD_GROUP + partition;
    size_t index = worker->state->labs.tenuring_threshold > 0 ? partition * MAX_AGE : old;
    struct extent piece = take_fresh(worker, index, bytes, bytes);
    if (!piece.start)
        piece = take_fresh(worker, index = old, bytes, bytes);
    lab_stats_of(worker, index)->allocated_bytes += piece.bytes;
    discard(worker, index, piece);
    return piece;
}

struct cache *own_unscanned_cache(struct worker *worker)
{
    for (size_t i = 0; worker->engine->order != ORDER_DEPTH_FIRST && i < worker->listed_count;
         i++) {
        struct cache *cache = worker->groups[worker->listed_groups[i]].open;
        if (cache && cache->scan < cache->top)
            return cache;
    }
    return NULL;
}

/*
 * Retires the worker's caches at the end of an increment. OpenJ9 would return a large remainder to
 * its region's free list; our regions have none, so it counts as unused.
 */
void close_groups(struct worker *worker)
{
    for (size_t i = 0; i < worker->listed_count; i++) {
        size_t index = worker->listed_groups[i];
        struct group *group = &worker->groups[index];
        retire_open_cache(worker, index);
        if (group->remainder.bytes < REUSABLE_TAIL_BYTES || has_age_zero(index)) {
            discard(worker, index, group->remainder);
        } else {
            heap_fill(worker->state->heap, group->remainder.start, group->remainder.bytes);
            lab_stats_of(worker, index)->unused_bytes += group->remainder.bytes;
        }
        *group =
            (struct group){.expected_bytes = (group->expected_bytes + group->copied_bytes) / 2};
    }
    worker->listed_count = 0;
}

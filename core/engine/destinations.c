/* Allocating from the destination regions: a CAS in the common case, a lock to change regions. */
#include "engine/destinations.h"

#include "heap/cards.h"
#include "heap/regions.h"

void destinations_init(struct destinations *destinations, struct heap *heap)
{
    destinations->heap = heap;
    pthread_mutex_init(&destinations->lock, NULL);
}

void destinations_release(struct destinations *destinations)
{
    pthread_mutex_destroy(&destinations->lock);
    pointer_list_release(&destinations->regions);
}

void destinations_open(struct destinations *destinations, uint32_t max_survivor_regions)
{
    struct heap *heap = destinations->heap;
    destinations->survivor_regions_left = max_survivor_regions;
    destinations->regions.count = 0;
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        atomic_init(&destinations->exhausted[space], false);
        destinations->end_waste_bytes[space] = 0;
    }
    for (unsigned partition = 0; partition < heap->partition_count; partition++)
        atomic_init(&destinations->survivor[partition].current, NULL);

    struct region *kept = heap->old;
    /* Do not promote into a tracked region: it is a candidate, for this pause or a later one. */
    if (kept && summary_of(heap, kept)->tracked)
        kept = NULL;
    atomic_init(&destinations->old.current, kept);
    destinations->used_before = kept ? region_used_bytes(kept) : 0;
    if (kept)
        pointer_list_push(&destinations->regions, kept);
    heap->old = NULL;
}

/* Takes between `minimum` and `desired` bytes from the region's top, or nothing. */
static struct extent take_piece(const struct heap *heap, struct region *region, size_t minimum,
                                size_t desired)
{
    for (char *top = region_top(region);;) {
        size_t bytes = min_size(desired, (size_t)(region->bottom + heap->region_bytes - top));
        if (bytes < minimum)
            return (struct extent){0};
        /* Relaxed, with other workers' CAS: `top` only reserves space, and publishes nothing. */
        if (atomic_compare_exchange_weak_explicit(&region->top, &top, top + bytes,
                                                  memory_order_relaxed, memory_order_relaxed))
            return (struct extent){top, bytes};
    }
}

static size_t min_filler_bytes(const struct destinations *destinations)
{
    return min_object_bytes(destinations->heap->view.layout);
}

/* Fills up to `most` free bytes, and counts them as waste. A gap too small to fill stays free. */
static void fill_region_end(struct destinations *destinations, enum space space,
                            struct region *region, size_t most)
{
    struct extent gap =
        take_piece(destinations->heap, region, min_filler_bytes(destinations), most);
    if (gap.start)
        heap_fill(destinations->heap, gap.start, gap.bytes);
    destinations->end_waste_bytes[space] += gap.bytes;
}

static struct region *next_region(struct destinations *destinations, enum space space,
                                  unsigned partition)
{
    if (space == SPACE_OLD) /* round-robin over the partitions, whatever the source's node */
        return region_take(destinations->heap, REGION_OLD, destinations->heap->next_partition++);
    if (destinations->survivor_regions_left == 0)
        return NULL;
    destinations->survivor_regions_left--;
    return region_take(destinations->heap, REGION_SURVIVOR, partition);
}

static struct extent allocate_locked(struct destinations *destinations, struct destination *where,
                                     enum space space, unsigned partition, size_t minimum,
                                     size_t desired)
{
    /* Relaxed, with the store below: the lock orders them. Try the current region again, as another
     * worker may have replaced it while we waited. */
    struct region *full = atomic_load_explicit(&where->current, memory_order_relaxed);
    struct extent piece = {0};
    if (full && (piece = take_piece(destinations->heap, full, minimum, desired)).start)
        return piece;

    struct region *fresh = next_region(destinations, space, partition);
    if (!fresh) {
        /* Relaxed, with the load in destinations_allocate(): a hint that spares others the lock. */
        atomic_store_explicit(&destinations->exhausted[space], true, memory_order_relaxed);
        return piece;
    }
    if (full)
        fill_region_end(destinations, space, full, SIZE_MAX);
    pointer_list_push(&destinations->regions, fresh);
    piece = take_piece(destinations->heap, fresh, minimum, desired);
    /* Release: pairs with the acquire in destinations_allocate(), to publish the region's
     * summary. */
    atomic_store_explicit(&where->current, fresh, memory_order_release);
    return piece;
}

struct extent destinations_allocate(struct destinations *destinations, enum space space,
                                    unsigned partition, size_t minimum, size_t desired)
{
    GUARANTEE(minimum >= min_filler_bytes(destinations) && minimum <= desired &&
              desired % WORD_BYTES == 0);
    struct destination *where =
        space == SPACE_OLD ? &destinations->old : &destinations->survivor[partition];
    /* Acquire: pairs with the release in allocate_locked(). */
    struct region *region = atomic_load_explicit(&where->current, memory_order_acquire);
    struct extent piece = {0};
    if (region)
        piece = take_piece(destinations->heap, region, minimum, desired);
    /* Relaxed, with the store in allocate_locked(): only a hint. */
    if (piece.start || atomic_load_explicit(&destinations->exhausted[space], memory_order_relaxed))
        return piece;

    pthread_mutex_lock(&destinations->lock);
    piece = allocate_locked(destinations, where, space, partition, minimum, desired);
    pthread_mutex_unlock(&destinations->lock);
    return piece;
}

size_t destinations_close(struct destinations *destinations)
{
    /* Relaxed, with allocate_locked(): the end of pool_run() published it. */
    struct region *old = atomic_load_explicit(&destinations->old.current, memory_order_relaxed);
    destinations->heap->old = old;

    /* G1 pads to a card boundary, so that the next pause never copies into a card that it scans. */
    size_t used = old ? region_used_bytes(old) : 0;
    if (used % CARD_BYTES != 0)
        fill_region_end(destinations, SPACE_OLD, old,
                        round_up(used + min_filler_bytes(destinations), CARD_BYTES) - used);

    size_t used_after = 0;
    for (size_t i = 0; i < destinations->regions.count; i++)
        used_after += region_used_bytes(destinations->regions.items[i]);
    return used_after - destinations->used_before;
}

/* Allocating from the destination regions: a CAS in the common case, a lock to change regions. */
#include "engine/destinations.h"

#include "heap/cards.h"
#include "heap/regions.h"
#include "platform/futex.h"

/*
 * The lock is a futex word: two flag bits, and above them a version that each release increments.
 */
enum { LOCK_HELD = 1, LOCK_HAS_WAITERS = 2, LOCK_RELEASED_ONCE = 4 };

struct request {
    enum space space;
    unsigned partition;
    bool takes_any_node; /* so a region on another node is not counted as a spill */
    size_t minimum;
    size_t desired;
};

void destinations_init(struct destinations *destinations, struct heap *heap, bool shares_old)
{
    destinations->heap = heap;
    destinations->count[SPACE_SURVIVOR] = heap->young_partition_count;
    destinations->count[SPACE_OLD] =
        shares_old || heap_is_split(heap) ? 1 : heap->young_partition_count;
}

void destinations_release(struct destinations *destinations)
{
    for (enum space space = 0; space < SPACE_COUNT; space++)
        for (unsigned i = 0; i < destinations->count[space]; i++)
            pointer_list_release(&destinations->of[space][i].taken);
    pointer_list_release(&destinations->regions);
}

/* Relaxed, with replace_region(): for the holder of the lock, or while no worker runs. */
static struct region *current_region(const struct destination *where)
{
    return atomic_load_explicit(&where->current, memory_order_relaxed);
}

static void start_filling(struct region *region)
{
    region->is_destination = true;
    atomic_init(&region->filler_bytes, 0);
}

/*
 * Makes a partly full old region a promotion target again, as G1 does with its retained old region.
 * It goes to the first destination, from index `wanted` on, that has no region yet.
 */
static void reuse_old_region(struct destinations *destinations, struct region *region,
                             unsigned wanted)
{
    /* Do not promote into a tracked region: it is a candidate, for this pause or a later one. */
    if (!region || summary_of(destinations->heap, region)->tracked)
        return;
    struct destination *where = NULL;
    for (unsigned count = destinations->count[SPACE_OLD], step = count; step-- > 0;)
        if (!current_region(&destinations->of[SPACE_OLD][(wanted + step) % count]))
            where = &destinations->of[SPACE_OLD][(wanted + step) % count];
    if (!where)
        return;
    unsigned partition = summary_of(destinations->heap, region)->partition;
    start_filling(region);
    atomic_init(&where->current, region);
    destinations->used_before[partition] += region_used_bytes(region);
    pointer_list_push(&destinations->regions, region);
}

void destinations_open(struct destinations *destinations, uint32_t max_survivor_regions)
{
    struct heap *heap = destinations->heap;
    destinations->max_survivor_regions = max_survivor_regions;
    atomic_init(&destinations->survivor_requests, 0);
    destinations->regions.count = 0;
    destinations->lock_acquisitions = destinations->lock_waits = destinations->spills = 0;
    for (enum space space = 0; space < SPACE_COUNT; space++) {
        destinations->end_waste_bytes[space] = 0;
        for (unsigned i = 0; i < destinations->count[space]; i++) {
            struct destination *where = &destinations->of[space][i];
            *where = (struct destination){.taken = where->taken};
            where->taken.count = 0;
        }
    }
    for (unsigned i = 0; i < heap->partition_count; i++)
        destinations->used_before[i] = destinations->copied_bytes[i] = 0;

    for (unsigned i = 0; i < heap->partition_count; i++)
        reuse_old_region(destinations, heap->partitions[i].retained_old, i);
    if (heap->old)
        reuse_old_region(destinations, heap->old, summary_of(heap, heap->old)->partition);
    heap_close_old_regions(heap);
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

/* Fills up to `most` free bytes, and returns how many. A gap too small to fill stays free. */
static size_t fill_region_end(struct destinations *destinations, struct region *region, size_t most)
{
    struct extent gap =
        take_piece(destinations->heap, region, min_filler_bytes(destinations), most);
    if (gap.start)
        heap_fill(destinations->heap, gap.start, gap.bytes);
    return gap.bytes;
}

static struct region *next_region(struct destinations *destinations, struct destination *where,
                                  const struct request *request)
{
    /* Relaxed, with itself: only the count matters. */
    if (request->space == SPACE_SURVIVOR &&
        atomic_fetch_add_explicit(&destinations->survivor_requests, 1, memory_order_relaxed) >=
            destinations->max_survivor_regions)
        return NULL;
    /* Shared old regions come from the nodes round-robin. The destination's lock guards the
     * index. */
    unsigned partition = request->takes_any_node
                             ? destinations->heap->next_partition++
                             : (unsigned)(where - destinations->of[request->space]);
    return region_claim(destinations->heap,
                        request->space == SPACE_OLD ? REGION_OLD : REGION_SURVIVOR, partition,
                        &where->expand_ns);
}

static void count_if_spilled(struct destinations *destinations, const struct request *request,
                             const void *address)
{
    /* Relaxed, with destinations_gather(): the end of pool_run() publishes it. */
    if (!request->takes_any_node &&
        view_summary(&destinations->heap->view, address)->partition != request->partition)
        atomic_fetch_add_explicit(&destinations->of[request->space][request->partition].spills, 1,
                                  memory_order_relaxed);
}

/* With the lock held: replaces the full region, and allocates from the new one. */
static struct extent replace_region(struct destinations *destinations, struct destination *where,
                                    const struct request *request)
{
    where->acquisitions++;
    struct region *full = current_region(where), *fresh = next_region(destinations, where, request);
    if (!fresh) {
        /* Release: pairs with the acquire in allocate_from(), to publish the last `current`. */
        atomic_store_explicit(&where->exhausted, true, memory_order_release);
        return (struct extent){0};
    }
    if (full)
        where->end_waste_bytes += fill_region_end(destinations, full, SIZE_MAX);
    start_filling(fresh);
    pointer_list_push(&where->taken, fresh);
    struct extent piece = take_piece(destinations->heap, fresh, request->minimum, request->desired);
    /* Release: pairs with the acquire in allocate_from(), to publish the region's summary. */
    atomic_store_explicit(&where->current, fresh, memory_order_release);
    return piece;
}

/*
 * Takes the lock only if its word is still `seen`, so that nobody has replaced the region since.
 * If it is held, sleeps until its release, but does not take it: the holder is fetching a region
 * for everyone. So it is taken once for each region, however many workers find that region full.
 */
static bool wait_or_lock(struct destination *where, unsigned seen)
{
    bool is_held = seen & LOCK_HELD;
    unsigned wanted = seen | (is_held ? LOCK_HAS_WAITERS : LOCK_HELD);
    /* Acquire: pairs with the release in unlock(). */
    if (!atomic_compare_exchange_strong_explicit(&where->lock, &seen, wanted, memory_order_acquire,
                                                 memory_order_relaxed))
        return false;
    if (is_held) {
        /* Relaxed, with destinations_gather(): the end of pool_run() publishes it. */
        atomic_fetch_add_explicit(&where->waits, 1, memory_order_relaxed);
        futex_wait(&where->lock, wanted);
    }
    return !is_held;
}

static void unlock(struct destination *where, unsigned seen)
{
    /* Release: pairs with the acquires in allocate_from() and wait_or_lock(). */
    if (atomic_exchange_explicit(&where->lock, seen + LOCK_RELEASED_ONCE, memory_order_release) &
        LOCK_HAS_WAITERS)
        futex_wake_all(&where->lock);
}

static struct extent allocate_from(struct destinations *destinations, struct destination *where,
                                   const struct request *request)
{
    for (;;) {
        /* Acquire, in this order: they pair with the releases in unlock() and replace_region(). */
        unsigned seen = atomic_load_explicit(&where->lock, memory_order_acquire);
        bool is_exhausted = atomic_load_explicit(&where->exhausted, memory_order_acquire);
        struct region *region = atomic_load_explicit(&where->current, memory_order_acquire);
        struct extent piece = {0};
        if (region)
            piece = take_piece(destinations->heap, region, request->minimum, request->desired);
        if (piece.start || is_exhausted)
            return piece;
        if (wait_or_lock(where, seen)) {
            piece = replace_region(destinations, where, request);
            unlock(where, seen);
            return piece;
        }
    }
}

/* Evacuation fails only when no node's old region has room. Survivors are promoted instead. */
static struct extent allocate(struct destinations *destinations, const struct request *request)
{
    GUARANTEE(request->minimum >= min_filler_bytes(destinations) &&
              request->minimum <= request->desired && request->desired % WORD_BYTES == 0);
    struct destination *all = destinations->of[request->space];
    unsigned count = destinations->count[request->space];
    struct extent piece = allocate_from(destinations, &all[request->partition], request);
    for (unsigned step = 1; !piece.start && request->space == SPACE_OLD && step < count; step++)
        piece = allocate_from(destinations, &all[(request->partition + step) % count], request);
    if (piece.start)
        count_if_spilled(destinations, request, piece.start);
    return piece;
}

struct extent destinations_allocate(struct destinations *destinations, enum space space,
                                    unsigned partition, size_t minimum, size_t desired)
{
    bool is_shared = space == SPACE_OLD && destinations->count[SPACE_OLD] == 1;
    return allocate(destinations, &(struct request){space, is_shared ? 0 : partition, is_shared,
                                                    minimum, desired});
}

static void gather_one(struct destinations *destinations, enum space space,
                       const struct destination *where)
{
    for (size_t i = 0; i < where->taken.count; i++) {
        region_enter(destinations->heap, where->taken.items[i]);
        pointer_list_push(&destinations->regions, where->taken.items[i]);
    }
    destinations->regions.lost_items |= where->taken.lost_items;
    destinations->heap->expand_ns += where->expand_ns;
    destinations->end_waste_bytes[space] += where->end_waste_bytes;
    destinations->lock_acquisitions += where->acquisitions;
    /* Relaxed, with the workers' additions: the end of pool_run() published them. */
    destinations->lock_waits += atomic_load_explicit(&where->waits, memory_order_relaxed);
    destinations->spills += atomic_load_explicit(&where->spills, memory_order_relaxed);
}

void destinations_gather(struct destinations *destinations)
{
    for (enum space space = 0; space < SPACE_COUNT; space++)
        for (unsigned i = 0; i < destinations->count[space]; i++)
            gather_one(destinations, space, &destinations->of[space][i]);
}

static void retain_old_region(struct destinations *destinations, unsigned index)
{
    struct heap *heap = destinations->heap;
    struct region *region = current_region(&destinations->of[SPACE_OLD][index]);
    if (!heap->old)
        heap->old = region;
    else
        heap->partitions[index].retained_old = region;

    /* G1 pads to a card boundary, so that the next pause never copies into a card that it scans. */
    size_t used = region_used_bytes(region);
    if (used % CARD_BYTES != 0)
        destinations->end_waste_bytes[SPACE_OLD] +=
            fill_region_end(destinations, region,
                            round_up(used + min_filler_bytes(destinations), CARD_BYTES) - used);
}

size_t destinations_close(struct destinations *destinations)
{
    const struct heap *heap = destinations->heap;
    for (unsigned i = 0; i < destinations->count[SPACE_OLD]; i++)
        if (current_region(&destinations->of[SPACE_OLD][i]))
            retain_old_region(destinations, i);

    /* Whatever the pause put in a region and did not make a filler is a copy. */
    size_t used = 0;
    for (size_t i = 0; i < destinations->regions.count; i++) {
        struct region *region = destinations->regions.items[i];
        region->is_destination = false;
        used += region_used_bytes(region);
        /* Relaxed, with heap_fill(): the end of pool_run() published it. */
        destinations->copied_bytes[summary_of(heap, region)->partition] +=
            region_used_bytes(region) -
            atomic_load_explicit(&region->filler_bytes, memory_order_relaxed);
    }
    for (unsigned i = 0; i < heap->partition_count; i++) {
        destinations->copied_bytes[i] -= destinations->used_before[i];
        used -= destinations->used_before[i];
    }
    return used;
}

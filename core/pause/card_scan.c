/*
 * Heap roots: the slots outside the collection set that point into it (JDK-8213108).
 *
 * Merge Heap Roots marks the cards of the remembered sets, and those not yet refined, in the card
 * table. That removes duplicates and sorts the cards by address. Scan Heap Roots then scans each
 * run of dirty cards, and the cleanup after evacuation cleans them again.
 */
#include "pause/slot_batch.h"
#include "pause/steps.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_TO_SCAN = 1, CHUNK_TO_CLEAR = 2 };

bool card_chunks_init(struct card_chunks *chunks, const struct heap *heap)
{
    /* As in G1: 8 chunks to a region of 1 or 2 MiB, and twice as many for each fourfold size. */
    unsigned region_shift = heap->view.region_shift;
    chunks->shift = region_shift - CARD_SHIFT - (region_shift / 2 - 7);
    size_t count = heap->view.bytes >> CARD_SHIFT >> chunks->shift;
    chunks->flags = calloc(count, sizeof *chunks->flags);
    chunks->to_scan = calloc(count, sizeof *chunks->to_scan);
    chunks->to_clear = calloc(count, sizeof *chunks->to_clear);
    return chunks->flags && chunks->to_scan && chunks->to_clear;
}

void card_chunks_release(struct card_chunks *chunks)
{
    free(chunks->flags);
    free(chunks->to_scan);
    free(chunks->to_clear);
}

/*
 * Adds a card's chunk to the lists of chunks to scan and to clear, unless it is there already.
 *
 * All atomics on chunks in this file are relaxed, with each other as partners: they only pick one
 * winner among the workers of a phase, and the end of the phase publishes the lists.
 */
static void list_chunk_of(struct card_chunks *chunks, uint32_t card)
{
    uint32_t chunk = card >> chunks->shift;
    if (atomic_load_explicit(&chunks->flags[chunk], memory_order_relaxed) & CHUNK_TO_SCAN)
        return;
    unsigned before = atomic_fetch_or_explicit(
        &chunks->flags[chunk], CHUNK_TO_SCAN | CHUNK_TO_CLEAR, memory_order_relaxed);
    if (!(before & CHUNK_TO_SCAN))
        chunks->to_scan[atomic_fetch_add_explicit(&chunks->scan_count, 1, memory_order_relaxed)] =
            chunk;
    if (!(before & CHUNK_TO_CLEAR))
        chunks->to_clear[atomic_fetch_add_explicit(&chunks->clear_count, 1, memory_order_relaxed)] =
            chunk;
}

/* False for cards in the collection set, in free regions, and above a region's old `top`. */
static bool is_below_scan_limit(const struct heap *heap, uint32_t card)
{
    char *start = card_start(heap, card);
    return start < region_of(heap, start)->scan_limit;
}

static uint64_t merge_remembered_set(struct collector *collector, const struct remembered_set *set)
{
    struct heap *heap = collector->heap;
    uint64_t dirtied = 0;
    for (size_t i = 0; i < set->capacity; i++) {
        uint32_t card = set->cells[i];
        if (card == NO_CARD || !is_below_scan_limit(heap, card) ||
            card_load_shared(heap, card) != CARD_CLEAN)
            continue;
        card_store_shared(heap, card, CARD_DIRTY);
        list_chunk_of(&collector->chunks, card);
        dirtied++;
    }
    return dirtied;
}

static void merge_log_buffers(struct collector *collector, struct thread_times *times)
{
    struct heap *heap = collector->heap;
    uint64_t start = now_ns(), dirty = 0, skipped = 0;
    for (const struct card_buffer *buffer; (buffer = card_log_claim(&collector->card_cursor));) {
        for (uint32_t i = 0; i < buffer->count; i++) {
            uint32_t card = buffer->cards[i];
            if (!is_below_scan_limit(heap, card)) {
                card_store_shared(heap, card, CARD_CLEAN);
                skipped++;
            } else if (card_load_shared(heap, card) == CARD_DIRTY) {
                list_chunk_of(&collector->chunks, card);
                dirty++;
            } else {
                skipped++; /* refined already, through an earlier entry */
            }
        }
    }
    times_add(times, METRIC_LOGGED_CARDS, dirty);
    times_add(times, METRIC_LOGGED_CARDS_SKIPPED, skipped);
    times_end_phase(times, METRIC_LOG_BUFFERS_NS, start);
}

static void merge_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    const struct pointer_list *regions = &collector->regions_to_merge;
    struct thread_times *times = worker_times(collector, worker);
    uint64_t start = now_ns(), dirtied = 0;
    for (size_t i; claim_next(&collector->region_claim, regions->count, &i);)
        dirtied +=
            merge_remembered_set(collector, &((struct region *)regions->items[i])->remembered);
    times_add(times, IN_INCREMENT(collector, REMEMBERED_CARDS), dirtied);
    times_end_phase(times, IN_INCREMENT(collector, REMEMBERED_SETS_NS), start);

    if (collector->optional_done == 0)
        merge_log_buffers(collector, times);
}

void merge_heap_roots(struct collector *collector)
{
    struct card_log *log = &collector->heap->dirty_cards;
    struct pointer_list *regions = &collector->regions_to_merge;
    size_t cards = log->card_count;
    for (size_t i = 0; i < regions->count; i++)
        cards += ((struct region *)regions->items[i])->remembered.count;

    atomic_init(&collector->chunks.scan_count, 0);
    claim_reset(&collector->region_claim);
    card_log_cursor_start(&collector->card_cursor, log);
    run_sized(collector, merge_share, cards);
    card_log_release(log);
    regions->count = 0;
}

struct scan_counts {
    uint64_t cards;
    uint64_t blocks;
    uint64_t objects;
    uint64_t object_bytes;
};

/* Inlined with its visitor, so that the layout stays a compile-time constant. */
struct card_visit {
    struct layout layout;
    struct slot_batch *batch;
};

static ALWAYS_INLINE void add_card_slot(void *context, struct slot *slot)
{
    const struct card_visit *visit = context;
    batch_add(visit->layout, visit->batch, slot);
}

/* Scans each run of dirty cards in a chunk. The worker has claimed it, so it needs no atomics. */
static ALWAYS_INLINE void scan_chunk(struct layout layout, struct heap *heap, size_t first_card,
                                     size_t cards, struct slot_batch *batch,
                                     struct scan_counts *counts)
{
    const char *limit = region_of(heap, card_start(heap, first_card))->scan_limit;
    uint8_t *at = &heap->cards[first_card], *end = at + cards;
    while ((at = memchr(at, CARD_DIRTY, (size_t)(end - at)))) {
        size_t run_start = (size_t)(at - heap->cards);
        for (; at < end && *at == CARD_DIRTY; at++)
            *at = CARD_SCANNED;
        size_t run_end = (size_t)(at - heap->cards);

        const char *stop = card_start(heap, run_end);
        struct visited visited =
            visit_card_slots(layout, heap, run_start, stop < limit ? stop : limit, add_card_slot,
                             &(struct card_visit){layout, batch});
        batch_flush(batch);
        counts->cards += run_end - run_start;
        counts->blocks++;
        counts->objects += visited.objects;
        counts->object_bytes += visited.bytes;
    }
}

void scan_heap_roots(struct collector *collector, struct slot_batch *batch)
{
    struct card_chunks *chunks = &collector->chunks;
    size_t listed = atomic_load_explicit(&chunks->scan_count, memory_order_relaxed);
    size_t chunk_cards = (size_t)1 << chunks->shift;
    struct scan_counts counts = {0};
    uint64_t claimed = 0;
    for (size_t i; claim_next(&collector->chunk_claim, listed, &i); claimed++) {
        uint32_t chunk = chunks->to_scan[i];
        atomic_store_explicit(&chunks->flags[chunk], CHUNK_TO_CLEAR, memory_order_relaxed);
        SPECIALISE(collector->heap->view.layout, scan_chunk, collector->heap, chunk * chunk_cards,
                   chunk_cards, batch, &counts);
    }

    struct thread_times *times = worker_times(collector, batch->state->worker);
    times_add(times, IN_INCREMENT(collector, SCANNED_CARDS), counts.cards);
    times_add(times, IN_INCREMENT(collector, SCANNED_BLOCKS), counts.blocks);
    times_add(times, METRIC_CARD_OBJECTS, counts.objects);
    times_add(times, METRIC_CARD_OBJECT_BYTES, counts.object_bytes);
    times_add(times, IN_INCREMENT(collector, CLAIMED_CHUNKS), claimed);
    times_add(times, IN_INCREMENT(collector, CLAIMED_CARDS), claimed * chunk_cards);
    times_add(times, IN_INCREMENT(collector, SKIPPED_CARDS), claimed * chunk_cards - counts.cards);
}

static void clear_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct card_chunks *chunks = &collector->chunks;
    size_t listed = atomic_load_explicit(&chunks->clear_count, memory_order_relaxed);
    size_t chunk_cards = (size_t)1 << chunks->shift;
    uint64_t start = now_ns();
    for (struct range range; claim_range(&collector->chunk_claim, listed, 64, &range);) {
        for (size_t i = range.first; i < range.end; i++) {
            uint32_t chunk = chunks->to_clear[i];
            atomic_store_explicit(&chunks->flags[chunk], 0, memory_order_relaxed);
            memset(&collector->heap->cards[chunk * chunk_cards], CARD_CLEAN, chunk_cards);
        }
    }
    times_end_phase(worker_times(collector, worker), METRIC_CLEAR_CARD_TABLE_NS, start);
}

static bool all_cards_are_clean(const struct heap *heap)
{
    size_t count = heap->view.bytes >> CARD_SHIFT;
    return heap->cards[0] == CARD_CLEAN && memcmp(heap->cards, heap->cards + 1, count - 1) == 0;
}

void clear_card_table(struct collector *collector)
{
    struct card_chunks *chunks = &collector->chunks;
    claim_reset(&collector->chunk_claim);
    size_t cards = atomic_load_explicit(&chunks->clear_count, memory_order_relaxed)
                   << chunks->shift;
    /* one item of work is a cache line of 64 cards */
    run_sized(collector, clear_share, cards / 64);
    atomic_init(&chunks->clear_count, 0);
    ASSERT(all_cards_are_clean(collector->heap));
}

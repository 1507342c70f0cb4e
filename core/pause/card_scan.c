/*
 * Heap roots: the slots outside the collection set that point into it (JDK-8213108).
 *
 * Merge Heap Roots marks the cards of the remembered sets, and those not yet refined, in the card
 * table. That removes duplicates and sorts the cards by address. Scan Heap Roots then scans each
 * run of dirty cards, and the cleanup after evacuation cleans them again.
 *
 * With two card tables there is no log to say where the dirty cards are. So the scan searches the
 * cards of every old and humongous region, and cleans them as it goes.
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

/* Lists a region's chunks, before any worker runs. None of them is listed yet. */
static void list_region(struct card_chunks *chunks, size_t first, size_t end, uint8_t flags)
{
    size_t scan_count = atomic_load_explicit(&chunks->scan_count, memory_order_relaxed);
    size_t clear_count = atomic_load_explicit(&chunks->clear_count, memory_order_relaxed);
    for (size_t chunk = first; chunk < end; chunk++) {
        atomic_init(&chunks->flags[chunk], flags);
        if (flags & CHUNK_TO_SCAN)
            chunks->to_scan[scan_count++] = (uint32_t)chunk;
        if (flags & CHUNK_TO_CLEAR)
            chunks->to_clear[clear_count++] = (uint32_t)chunk;
    }
    atomic_init(&chunks->scan_count, scan_count);
    atomic_init(&chunks->clear_count, clear_count);
}

/* With two tables the scan cleans its cards, unless a later increment must know which it saw. */
static bool scan_cleans_cards(const struct collector *collector)
{
    return has_two_card_tables(collector->heap) && collector->plan->optional_count == 0;
}

/* With two tables any card in use may be dirty, even a young one. */
static void list_used_regions(struct collector *collector)
{
    const struct heap *heap = collector->heap;
    size_t each = cards_per_region(heap) >> collector->chunks.shift;
    uint8_t searched = CHUNK_TO_SCAN | (scan_cleans_cards(collector) ? 0 : CHUNK_TO_CLEAR);
    for (size_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].kind != REGION_FREE)
            list_region(&collector->chunks, i * each, (i + 1) * each,
                        heap->view.summaries[i].role == ROLE_EVACUATED ? CHUNK_TO_CLEAR : searched);
}

/* False for cards in the collection set, in free regions, and above a region's old `top`. */
static bool is_below_scan_limit(const struct heap *heap, uint32_t card)
{
    char *start = card_start(heap, card);
    return start < region_of(heap, start)->scan_limit;
}

struct merge_counts {
    uint64_t entries;
    uint64_t dirtied;
};

static void merge_remembered_set(struct collector *collector, const struct remembered_set *set,
                                 struct range cells, struct merge_counts *counts)
{
    struct heap *heap = collector->heap;
    enum card_value value = has_two_card_tables(heap) ? CARD_REMEMBERED : CARD_DIRTY;
    uint64_t entries = 0, dirtied = 0;
    for (size_t i = cells.first; i < cells.end; i++) {
        uint32_t card = set->cells[i];
        if (card == NO_CARD)
            continue;
        entries++;
        if (!is_below_scan_limit(heap, card) || card_load_shared(heap, card) != CARD_CLEAN)
            continue;
        card_store_shared(heap, card, value);
        list_chunk_of(&collector->chunks, card);
        dirtied++;
    }
    counts->entries += entries;
    counts->dirtied += dirtied;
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
    uint64_t start = now_ns();
    struct merge_counts counts = {0};
    for (size_t i; claim_next(&collector->region_claim, regions->count, &i);) {
        const struct remembered_set *set = &((struct region *)regions->items[i])->remembered;
        merge_remembered_set(collector, set, (struct range){0, set->capacity}, &counts);
    }
    /* The workers split the young regions' shared set among them. */
    const struct remembered_set *young = &collector->heap->young_card_set;
    bool is_initial = collector->optional_done == 0;
    if (is_initial && young->count > 0)
        for (struct range cells;
             claim_range(&collector->chunk_claim, young->capacity, 1024, &cells);)
            merge_remembered_set(collector, young, cells, &counts);
    times_add(times, IN_INCREMENT(collector, REMEMBERED_CARDS), counts.dirtied);
    times_add(times, IN_INCREMENT(collector, MERGED_CARDS), counts.entries);
    times_end_phase(times, IN_INCREMENT(collector, REMEMBERED_SETS_NS), start);

    if (is_initial && !has_two_card_tables(collector->heap))
        merge_log_buffers(collector, times);
}

void merge_heap_roots(struct collector *collector)
{
    struct heap *heap = collector->heap;
    struct card_log *log = &heap->dirty_cards;
    bool is_initial = collector->optional_done == 0;
    struct pointer_list *regions = &collector->regions_to_merge;
    size_t cards = log->card_count + (is_initial ? heap->young_card_set.count : 0);
    for (size_t i = 0; i < regions->count; i++)
        cards += ((struct region *)regions->items[i])->remembered.count;

    atomic_init(&collector->chunks.scan_count, 0);
    if (is_initial && has_two_card_tables(heap)) {
        list_used_regions(collector);
        merge_refinement_table(collector);
    }
    claim_reset(&collector->region_claim);
    claim_reset(&collector->chunk_claim);
    card_log_cursor_start(&collector->card_cursor, log);
    run_sized(collector, merge_share, cards);
    card_log_release(log);
    regions->count = 0;
}

struct scan_counts {
    uint64_t cards;
    uint64_t pending_cards;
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

static ALWAYS_INLINE void scan_run(struct layout layout, const struct heap *heap,
                                   struct range cards, struct slot_batch *batch,
                                   struct scan_counts *counts)
{
    const char *limit = region_of(heap, card_start(heap, cards.first))->scan_limit;
    const char *stop = card_start(heap, cards.end);
    struct visited visited =
        visit_card_slots(layout, heap, cards.first, stop < limit ? stop : limit, add_card_slot,
                         &(struct card_visit){layout, batch});
    batch_flush(batch);
    counts->cards += cards.end - cards.first;
    counts->blocks++;
    counts->objects += visited.objects;
    counts->object_bytes += visited.bytes;
}

/* Scans each run of dirty cards in a chunk. The worker has claimed it, so it needs no atomics. */
static ALWAYS_INLINE void scan_chunk(struct layout layout, struct heap *heap, struct range chunk,
                                     struct slot_batch *batch, struct scan_counts *counts)
{
    uint8_t *table = heap->cards, *at = table + chunk.first, *end = table + chunk.end;
    while ((at = memchr(at, CARD_DIRTY, (size_t)(end - at)))) {
        size_t first = (size_t)(at - table);
        for (; at < end && *at == CARD_DIRTY; at++)
            *at = CARD_SCANNED;
        scan_run(layout, heap, (struct range){first, (size_t)(at - table)}, batch, counts);
    }
}

/* The same with two tables, where cards of three values need a scan. They become `scanned`. */
static ALWAYS_INLINE void search_chunk(struct layout layout, struct heap *heap, struct range chunk,
                                       enum card_value scanned, struct slot_batch *batch,
                                       struct scan_counts *counts)
{
    uint8_t *table = heap->cards, *at = table + chunk.first, *end = table + chunk.end;
    while ((at = find_card_to_scan(at, end)) < end) {
        size_t first = (size_t)(at - table);
        for (; at < end && card_needs_scan(*at); at++) {
            counts->pending_cards += *at == CARD_DIRTY;
            *at = (uint8_t)scanned;
        }
        scan_run(layout, heap, (struct range){first, (size_t)(at - table)}, batch, counts);
    }
}

void scan_heap_roots(struct collector *collector, struct slot_batch *batch)
{
    struct heap *heap = collector->heap;
    struct card_chunks *chunks = &collector->chunks;
    size_t listed = atomic_load_explicit(&chunks->scan_count, memory_order_relaxed);
    size_t chunk_cards = (size_t)1 << chunks->shift;
    bool cleans = scan_cleans_cards(collector);
    struct scan_counts counts = {0};
    uint64_t claimed = 0;
    for (size_t i; claim_next(&collector->chunk_claim, listed, &i); claimed++) {
        uint32_t chunk = chunks->to_scan[i];
        struct range cards = {chunk * chunk_cards, (chunk + 1) * chunk_cards};
        atomic_store_explicit(&chunks->flags[chunk], cleans ? 0 : CHUNK_TO_CLEAR,
                              memory_order_relaxed);
        if (has_two_card_tables(heap))
            SPECIALISE(heap->view.layout, search_chunk, heap, cards,
                       cleans ? CARD_CLEAN : CARD_SCANNED, batch, &counts);
        else
            SPECIALISE(heap->view.layout, scan_chunk, heap, cards, batch, &counts);
    }

    struct thread_times *times = worker_times(collector, batch->state->worker);
    times_add(times, IN_INCREMENT(collector, SCANNED_CARDS), counts.cards);
    times_add(times, IN_INCREMENT(collector, SCANNED_BLOCKS), counts.blocks);
    if (has_two_card_tables(heap))
        times_add(times, METRIC_PENDING_CARDS, counts.pending_cards);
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

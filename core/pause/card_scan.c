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

#include "heap/regions.h"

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

/* With two tables the scan cleans its cards, unless a later increment must know which it saw. */
static bool scan_cleans_cards(const struct collector *collector)
{
    return has_two_card_tables(collector->heap) && collector->plan->optional_count == 0;
}

/* With two tables any card in use may be dirty, so the initial increment lists whole regions. */
static bool lists_whole_regions(const struct collector *collector)
{
    return has_two_card_tables(collector->heap) && collector->optional_done == 0;
}

static size_t chunks_per_region(const struct collector *collector)
{
    return cards_per_region(collector->heap) >> collector->chunks.shift;
}

/* The lists that a region's chunks belong on. Even a young region's cards need cleaning. */
static uint8_t lists_for_region(const struct collector *collector, size_t region)
{
    if (collector->heap->regions[region].kind == REGION_FREE)
        return 0;
    if (collector->heap->view.summaries[region].role == ROLE_EVACUATED)
        return CHUNK_TO_CLEAR;
    return CHUNK_TO_SCAN | (scan_cleans_cards(collector) ? 0 : CHUNK_TO_CLEAR);
}

/* Lists the chunks of some regions. None is listed yet, and no other worker will list one. */
static void list_regions(struct collector *collector, struct range regions)
{
    struct card_chunks *chunks = &collector->chunks;
    size_t each = chunks_per_region(collector), to_scan = 0, to_clear = 0;
    for (size_t region = regions.first; region < regions.end; region++) {
        uint8_t lists = lists_for_region(collector, region);
        to_scan += lists & CHUNK_TO_SCAN ? each : 0;
        to_clear += lists & CHUNK_TO_CLEAR ? each : 0;
    }
    size_t scan_at = atomic_fetch_add_explicit(&chunks->scan_count, to_scan, memory_order_relaxed);
    size_t clear_at =
        atomic_fetch_add_explicit(&chunks->clear_count, to_clear, memory_order_relaxed);
    for (size_t region = regions.first; region < regions.end; region++) {
        uint8_t lists = lists_for_region(collector, region);
        for (size_t chunk = region * each; lists && chunk < (region + 1) * each; chunk++) {
            atomic_store_explicit(&chunks->flags[chunk], lists, memory_order_relaxed);
            if (lists & CHUNK_TO_SCAN)
                chunks->to_scan[scan_at++] = (uint32_t)chunk;
            if (lists & CHUNK_TO_CLEAR)
                chunks->to_clear[clear_at++] = (uint32_t)chunk;
        }
    }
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
    bool lists_chunks = !lists_whole_regions(collector);
    uint64_t entries = 0, dirtied = 0;
    for (size_t i = cells.first; i < cells.end; i++) {
        uint32_t card = set->cells[i];
        if (card == NO_CARD)
            continue;
        entries++;
        if (!is_below_scan_limit(heap, card) || card_load_shared(heap, card) != CARD_CLEAN)
            continue;
        card_store_shared(heap, card, value);
        if (lists_chunks)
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

/* Workers claim remembered sets in blocks of cells, so that several can share a large one. */
enum { BLOCK_CELLS = 1024 };

static size_t blocks_in(const struct remembered_set *set)
{
    return set->count > 0 ? divide_up(set->capacity, BLOCK_CELLS) : 0;
}

/* The increment's sets: those of its regions, then the one that young regions may share. */
static size_t sets_to_merge(const struct collector *collector)
{
    return collector->regions_to_merge.count + (collector->optional_done == 0);
}

static const struct remembered_set *set_to_merge(const struct collector *collector, size_t index)
{
    const struct pointer_list *regions = &collector->regions_to_merge;
    return index < regions->count ? &((struct region *)regions->items[index])->remembered
                                  : &collector->heap->young_card_set;
}

static struct merge_counts merge_remembered_sets(struct collector *collector)
{
    struct merge_counts counts = {0};
    size_t index = 0, first_block = 0; /* of the set that held the last block claimed */
    for (size_t block; claim_next(&collector->chunk_claim, collector->remembered_blocks, &block);) {
        const struct remembered_set *set = set_to_merge(collector, index);
        for (; block >= first_block + blocks_in(set); set = set_to_merge(collector, ++index))
            first_block += blocks_in(set);
        size_t first = (block - first_block) * BLOCK_CELLS;
        struct range cells = {first, min_size(first + BLOCK_CELLS, set->capacity)};
        merge_remembered_set(collector, set, cells, &counts);
    }
    return counts;
}

static void merge_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct thread_times *times = worker_times(collector, worker);
    if (lists_whole_regions(collector))
        for (struct range regions;
             claim_range(&collector->region_claim, collector->heap->region_count, 64, &regions);)
            list_regions(collector, regions);

    uint64_t start = now_ns();
    struct merge_counts counts = merge_remembered_sets(collector);
    times_add(times, IN_INCREMENT(collector, REMEMBERED_CARDS), counts.dirtied);
    times_add(times, IN_INCREMENT(collector, MERGED_CARDS), counts.entries);
    times_end_phase(times, IN_INCREMENT(collector, REMEMBERED_SETS_NS), start);

    if (collector->optional_done == 0 && !has_two_card_tables(collector->heap))
        merge_log_buffers(collector, times);
}

void merge_heap_roots(struct collector *collector)
{
    struct heap *heap = collector->heap;
    struct card_log *log = &heap->dirty_cards;
    size_t items = log->card_count;
    collector->remembered_blocks = 0;
    for (size_t i = 0; i < sets_to_merge(collector); i++) {
        items += set_to_merge(collector, i)->count;
        collector->remembered_blocks += blocks_in(set_to_merge(collector, i));
    }

    atomic_init(&collector->chunks.scan_count, 0);
    if (lists_whole_regions(collector)) {
        size_t used_regions = heap->region_count - heap_count_regions(heap, REGION_FREE);
        items += used_regions * chunks_per_region(collector);
        merge_refinement_table(collector);
    }
    claim_reset(&collector->region_claim);
    claim_reset(&collector->chunk_claim);
    card_log_cursor_start(&collector->card_cursor, log);
    run_sized(collector, METRIC_MERGE_ROOTS_WORKERS, merge_share, items);
    card_log_release(log);
    collector->regions_to_merge.count = 0;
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
    run_sized(collector, METRIC_CLEAR_CARDS_WORKERS, clear_share, cards / 64);
    atomic_init(&chunks->clear_count, 0);
    ASSERT(all_cards_are_clean(collector->heap));
}

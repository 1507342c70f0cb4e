/*
 * The second card table in a pause (JEP 522). The pause first empties it, then lets its workers
 * mark it while they scan the other, and at last hands it to the mutator.
 */
#include "pause/steps.h"

#include "heap/cards.h"

static void merge_cards(uint8_t *restrict cards, uint8_t *restrict unswept, size_t count)
{
    for (size_t i = 0; i < count; i += WORD_BYTES) {
        uint64_t marks, merged;
        memcpy(&marks, unswept + i, sizeof marks);
        if (marks == 0)
            continue;
        memcpy(&merged, cards + i, sizeof merged);
        merged |= marks;
        memcpy(cards + i, &merged, sizeof merged);
        memset(unswept + i, CARD_CLEAN, WORD_BYTES);
    }
}

static void merge_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct heap *heap = collector->heap;
    size_t each = cards_per_region(heap), first = heap->next_card_to_sweep / each;
    uint64_t start = now_ns();
    for (size_t i; claim_next(&collector->region_claim, heap->region_count - first, &i);) {
        size_t region = first + i;
        uint8_t *unswept = &heap->refinement_cards[region * each];
        if (heap->view.summaries[region].role == ROLE_EVACUATED)
            memset(unswept, CARD_CLEAN, each);
        else if (heap->regions[region].kind != REGION_FREE)
            merge_cards(&heap->cards[region * each], unswept, each);
    }
    times_end_phase(worker_times(collector, worker), METRIC_SWEEP_NS, start);
}

/* Ends a round of refinement that the pause has interrupted: its unswept cards are scanned now. */
void merge_refinement_table(struct collector *collector)
{
    struct heap *heap = collector->heap;
    if (!heap->is_sweeping)
        return;
    uint64_t start = now_ns();
    claim_reset(&collector->region_claim);
    /* one item of work is a cache line of 64 cards */
    run_sized(collector, METRIC_SWEEP_WORKERS, merge_share,
              ((heap->view.bytes >> CARD_SHIFT) - heap->next_card_to_sweep) / 64);
    heap->is_sweeping = false;
    times_end_phase(coordinator_times(&collector->times), METRIC_MERGE_REFINEMENT_TABLE_NS, start);
}

/* Swaps the tables, which replaces redirtying. The one that the pause scanned is clean by now. */
void adopt_refinement_table(struct collector *collector)
{
    struct heap *heap = collector->heap;
    /* An old region may have been marked while it was optional, and is now to be freed. */
    for (size_t i = collector->young_count; i < collector->collection_set.count; i++) {
        const struct region *region = collector->collection_set.items[i];
        if (summary_of(heap, region)->role == ROLE_EVACUATED)
            memset(&heap->refinement_cards[card_of(heap, region->bottom)], CARD_CLEAN,
                   cards_per_region(heap));
    }
    swap_card_tables(heap);
}

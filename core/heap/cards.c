/* Refinement, which turns dirty cards into remembered-set entries, and rebuilding those sets. */
#include "heap/cards.h"

#include <stdlib.h>
#include <string.h>

struct refinement {
    struct heap *heap;
    bool found_young; /* with two tables, where a card's value stands for such a reference */
};

static void remember_slot(void *context, struct slot *slot)
{
    struct refinement *refinement = context;
    struct heap *heap = refinement->heap;
    struct object *target = slot_load(heap->view.layout, slot);
    if (!target || view_same_region(&heap->view, slot, target))
        return;
    const struct region_summary *region = view_summary(&heap->view, target);
    if (region->young && has_two_card_tables(heap))
        refinement->found_young = true;
    else if (region->tracked)
        heap->lost_metadata |= !remembered_set_add(region->young && heap->shares_young_card_set
                                                       ? &heap->young_card_set
                                                       : &region_of(heap, target)->remembered,
                                                   card_of(heap, slot));
}

/* The next pause scans a card that refers to a young object, so its other slots can wait. */
static void remember_slot_until_young(void *context, struct slot *slot)
{
    if (!((struct refinement *)context)->found_young)
        remember_slot(context, slot);
}

/* True if the card has to become CARD_TO_YOUNG. */
static bool refine_card(struct heap *heap, size_t card)
{
    struct refinement refinement = {.heap = heap};
    const char *end = card_start(heap, card + 1);
    const char *top = region_top(region_of(heap, card_start(heap, card)));
    visit_card_slots(heap->view.layout, heap, card, end < top ? end : top,
                     remember_slot_until_young, &refinement);
    return refinement.found_young;
}

static void refine_logged_cards(struct heap *heap, size_t backlog)
{
    while (heap->dirty_cards.card_count > backlog) {
        struct card_buffer *buffer = card_log_take(&heap->dirty_cards);
        for (uint32_t i = 0; i < buffer->count; i++) {
            uint32_t card = buffer->cards[i];
            if (heap->cards[card] != CARD_DIRTY)
                continue; /* already refined: a pause may log a card more than once */
            heap->cards[card] = CARD_CLEAN;
            refine_card(heap, card);
        }
        free(buffer);
    }
}

void heap_start_sweep(struct heap *heap)
{
    GUARANTEE(has_two_card_tables(heap) && !heap->is_sweeping);
    swap_card_tables(heap);
    heap->is_sweeping = true;
    heap->next_card_to_sweep = 0;
}

/*
 * Sweeps an old region's cards up to `end_card`, and returns the first that it has left. HotSpot
 * also defers cards that it cannot parse yet. There are none here: the mutator is not running.
 */
static size_t sweep_old_cards(struct heap *heap, size_t end_card, size_t most_dirty_cards,
                              struct swept *swept)
{
    uint8_t *table = heap->refinement_cards, *at = table + heap->next_card_to_sweep;
    while ((at = find_card_to_scan(at, table + end_card)) < table + end_card) {
        size_t card = (size_t)(at - table);
        bool is_dirty = *at == CARD_DIRTY;
        if (is_dirty && swept->dirty_cards == most_dirty_cards)
            return card;
        *at++ = CARD_CLEAN;
        swept->dirty_cards += is_dirty;
        if (!is_dirty || refine_card(heap, card)) {
            heap->cards[card] = CARD_TO_YOUNG;
            swept->to_young_cards += is_dirty;
        }
    }
    return end_card;
}

struct swept heap_sweep(struct heap *heap, size_t most_dirty_cards)
{
    struct swept swept = {0};
    while (heap->is_sweeping) {
        size_t first = heap->next_card_to_sweep, end = round_up(first + 1, cards_per_region(heap));
        const struct region *region = region_of(heap, card_start(heap, first));
        size_t next = end;
        if (is_old_or_humongous(region))
            next = sweep_old_cards(heap, end, most_dirty_cards, &swept);
        else if (region->kind != REGION_FREE)
            memset(&heap->refinement_cards[first], CARD_CLEAN, end - first);
        heap->next_card_to_sweep = next;
        heap->is_sweeping = next < heap->view.bytes >> CARD_SHIFT;
        if (next < end)
            break;
    }
    return swept;
}

static size_t count_dirty_cards(const struct heap *heap, uint8_t *table)
{
    size_t count = 0;
    for (size_t i = 0; i < heap->region_count; i++) {
        if (!is_old_or_humongous(&heap->regions[i]))
            continue;
        uint8_t *at = table + i * cards_per_region(heap), *end = at + cards_per_region(heap);
        while ((at = find_card_to_scan(at, end)) < end)
            count += *at++ == CARD_DIRTY;
    }
    return count;
}

size_t heap_pending_cards(const struct heap *heap)
{
    if (!has_two_card_tables(heap))
        return heap->dirty_cards.card_count;
    return count_dirty_cards(heap, heap->cards) +
           (heap->is_sweeping ? count_dirty_cards(heap, heap->refinement_cards) : 0);
}

void heap_refine(struct heap *heap, size_t backlog)
{
    if (!has_two_card_tables(heap)) {
        refine_logged_cards(heap, backlog);
        return;
    }
    for (size_t pending; (pending = heap_pending_cards(heap)) > backlog;) {
        if (!heap->is_sweeping)
            heap_start_sweep(heap);
        heap_sweep(heap, pending - backlog);
    }
}

static void clean_cards(struct heap *heap, size_t first_region, size_t regions)
{
    size_t first = first_region * cards_per_region(heap), count = regions * cards_per_region(heap);
    memset(&heap->cards[first], CARD_CLEAN, count);
    if (has_two_card_tables(heap))
        memset(&heap->refinement_cards[first], CARD_CLEAN, count);
}

void heap_clean_cards(struct heap *heap, const struct region *region)
{
    clean_cards(heap, (size_t)(region - heap->regions), 1);
}

void heap_forget_cards(struct heap *heap)
{
    for (unsigned i = 0; has_two_card_tables(heap) && i < heap->partition_count; i++) {
        const struct partition *partition = &heap->partitions[i];
        clean_cards(heap, partition->first_region,
                    partition->committed_end - partition->first_region);
    }
    heap->is_sweeping = false;
    for (const struct card_buffer *buffer = heap->dirty_cards.first; buffer; buffer = buffer->next)
        for (uint32_t i = 0; i < buffer->count; i++)
            heap->cards[buffer->cards[i]] = CARD_CLEAN;
    card_log_release(&heap->dirty_cards);
    remembered_set_release(&heap->young_card_set);
}

void heap_remember_references_from(struct heap *heap, const struct region *region)
{
    visit_card_slots(heap->view.layout, heap, card_of(heap, region->bottom), region_top(region),
                     remember_slot, &(struct refinement){.heap = heap});
}

void heap_track_regions(struct heap *heap, struct region *const *regions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        summary_of(heap, regions[i])->tracked = true;
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (is_old_or_humongous(region))
            heap_remember_references_from(heap, region);
    }
}

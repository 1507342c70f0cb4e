/* Refinement, which turns dirty cards into remembered-set entries, and rebuilding those sets. */
#include "heap/cards.h"

#include <stdlib.h>
#include <string.h>

static void remember_slot(void *context, struct slot *slot)
{
    struct heap *heap = context;
    struct object *target = slot_load(heap->view.layout, slot);
    if (target && !view_same_region(&heap->view, slot, target) &&
        view_summary(&heap->view, target)->tracked &&
        !remembered_set_add(&region_of(heap, target)->remembered, card_of(heap, slot)))
        heap->lost_metadata = true;
}

static void refine_card(struct heap *heap, uint32_t card)
{
    if (heap->cards[card] != CARD_DIRTY)
        return; /* already refined: a pause may log a card more than once */
    heap->cards[card] = CARD_CLEAN;
    const char *end = card_start(heap, (size_t)card + 1);
    const char *top = region_top(region_of(heap, card_start(heap, card)));
    visit_card_slots(heap->view.layout, heap, card, end < top ? end : top, remember_slot, heap);
}

void heap_refine(struct heap *heap, size_t backlog)
{
    while (heap->dirty_cards.card_count > backlog) {
        struct card_buffer *buffer = card_log_take(&heap->dirty_cards);
        for (uint32_t i = 0; i < buffer->count; i++)
            refine_card(heap, buffer->cards[i]);
        free(buffer);
    }
}

void heap_clean_cards(struct heap *heap, const struct region *region)
{
    memset(&heap->cards[card_of(heap, region->bottom)], CARD_CLEAN,
           heap->region_bytes / CARD_BYTES);
}

void heap_drop_dirty_cards(struct heap *heap)
{
    for (const struct card_buffer *buffer = heap->dirty_cards.first; buffer; buffer = buffer->next)
        for (uint32_t i = 0; i < buffer->count; i++)
            heap->cards[buffer->cards[i]] = CARD_CLEAN;
    card_log_release(&heap->dirty_cards);
}

void heap_remember_references_from(struct heap *heap, const struct region *region)
{
    visit_card_slots(heap->view.layout, heap, card_of(heap, region->bottom), region_top(region),
                     remember_slot, heap);
}

void heap_track_regions(struct heap *heap, struct region *const *regions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        summary_of(heap, regions[i])->tracked = true;
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS)
            heap_remember_references_from(heap, region);
    }
}

/* One worker's part of Redirty Logged Cards. */
#include "pause/redirty.h"

#include "heap/cards.h"

uint64_t redirty_cards(struct heap *heap, struct card_log_cursor *cursor)
{
    uint64_t dirtied = 0;
    for (const struct card_buffer *buffer; (buffer = card_log_claim(cursor));) {
        for (uint32_t i = 0; i < buffer->count; i++) {
            uint32_t card = buffer->cards[i];
            /* Skip a card that was logged while its region was optional, and is now to be freed. */
            if (view_summary(&heap->view, card_start(heap, card))->role == ROLE_EVACUATED)
                continue;
            card_store_shared(heap, card, CARD_DIRTY);
            dirtied++;
        }
    }
    return dirtied;
}

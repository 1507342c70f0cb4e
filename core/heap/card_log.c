/* Appending to, joining and claiming from logs of cards. */
#include "heap/card_log.h"

#include <stdlib.h>

static void link_buffers(struct card_log *log, struct card_buffer *first, struct card_buffer *last)
{
    *(log->last ? &log->last->next : &log->first) = first;
    log->last = last;
}

void card_log_add(struct card_log *log, uint32_t card, uint32_t buffer_capacity)
{
    if (!log->last || log->last->count == buffer_capacity) {
        struct card_buffer *buffer = malloc(sizeof *buffer + buffer_capacity * sizeof card);
        if (!buffer) {
            log->lost_cards = true;
            return;
        }
        buffer->next = NULL;
        buffer->count = 0;
        link_buffers(log, buffer, buffer);
    }
    log->last->cards[log->last->count++] = card;
    log->card_count++;
}

void card_log_splice(struct card_log *log, struct card_log *from)
{
    if (from->first)
        link_buffers(log, from->first, from->last);
    log->card_count += from->card_count;
    log->lost_cards |= from->lost_cards;
    *from = (struct card_log){0};
}

struct card_buffer *card_log_take(struct card_log *log)
{
    struct card_buffer *buffer = log->first;
    log->first = buffer->next;
    if (!log->first)
        log->last = NULL;
    log->card_count -= buffer->count;
    return buffer;
}

void card_log_release(struct card_log *log)
{
    while (log->first)
        free(card_log_take(log));
}

void card_log_cursor_start(struct card_log_cursor *cursor, const struct card_log *log)
{
    atomic_init(&cursor->next, log->first);
}

const struct card_buffer *card_log_claim(struct card_log_cursor *cursor)
{
    /* Relaxed, with other claims as partners: pool_run() published the buffers, and the cursor only
     * advances, so there is no ABA problem. */
    struct card_buffer *buffer = atomic_load_explicit(&cursor->next, memory_order_relaxed);
    while (buffer &&
           !atomic_compare_exchange_weak_explicit(&cursor->next, &buffer, buffer->next,
                                                  memory_order_relaxed, memory_order_relaxed)) {
    }
    return buffer;
}

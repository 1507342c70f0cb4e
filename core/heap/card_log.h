/*
 * A log of card numbers: G1's dirty card queue. It is a linked list of fixed-size buffers, so two
 * logs can be joined in constant time.
 */
#pragma once

#include "platform/basics.h"

#include <stdatomic.h>

struct card_buffer {
    struct card_buffer *next;
    uint32_t count;
    uint32_t cards[];
};

/* Owned by one thread, oldest buffer first. A zeroed struct is an empty log. */
struct card_log {
    struct card_buffer *first;
    struct card_buffer *last;
    size_t card_count;
    bool lost_cards; /* a card was dropped because memory ran out */
};

void card_log_add(struct card_log *log, uint32_t card, uint32_t buffer_capacity);

/* Moves every buffer of `from` to the end of `log`. */
void card_log_splice(struct card_log *log, struct card_log *from);

/* Unlinks the oldest buffer, for the caller to free. */
struct card_buffer *card_log_take(struct card_log *log);
void card_log_release(struct card_log *log);

/* Lets workers claim a log's buffers one at a time. The log must not change meanwhile. */
struct card_log_cursor {
    CACHE_ALIGNED _Atomic(struct card_buffer *) next;
};

void card_log_cursor_start(struct card_log_cursor *cursor, const struct card_log *log);
const struct card_buffer *card_log_claim(struct card_log_cursor *cursor);

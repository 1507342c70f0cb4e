#include "engine/tuned/bodies.h"

#include "platform/streaming.h"

/* A batch keeps the worker from polling, for some microseconds. */
#define BATCH_BYTES (64 * KIB)

static void copy_words(char *to, const void *from, size_t bytes, bool streamed)
{
    for (size_t at = 0; at < bytes; at += WORD_BYTES) {
        if (streamed)
            stream_word(to + at, (const char *)from + at);
        else
            memcpy(to + at, (const char *)from + at, WORD_BYTES);
    }
}

/* Streaming part of a line is slow, so a ragged end is streamed only if a neighbour fills it. */
static void stream_body(struct body body, bool follows_one, const struct body *next)
{
    size_t at = LINE_BYTES - (uintptr_t)body.to % LINE_BYTES;
    bool fills_line = at == LINE_BYTES || follows_one;
    copy_words(body.to, &body.mark, WORD_BYTES, fills_line);
    copy_words(body.to + WORD_BYTES, body.from + WORD_BYTES, at - WORD_BYTES, fills_line);
    for (size_t lead = min_size(body.bytes, STREAM_LEAD_BYTES); at + LINE_BYTES <= body.bytes;
         at += LINE_BYTES) {
        size_t soon = at + lead;
        __builtin_prefetch(soon < body.bytes ? body.from + soon : next->from + (soon - body.bytes));
        stream_line(body.to + at, body.from + at);
    }
    copy_words(body.to + at, body.from + at, body.bytes - at, body.to + body.bytes == next->to);
}

static void stream_up_to(struct deferred_bodies *bodies, const struct body *next)
{
    for (size_t i = 0; i < bodies->count; i++) {
        struct body body = bodies->items[i];
        stream_body(body, body.to == bodies->streamed_end,
                    i + 1 < bodies->count ? &bodies->items[i + 1] : next);
        bodies->streamed_end = body.to + body.bytes;
    }
    bodies->count = bodies->bytes = 0;
}

void defer_body(struct deferred_bodies *bodies, struct body body, bool between_atomics)
{
    if (!between_atomics || bodies->count == COUNT_OF(bodies->items) ||
        bodies->bytes >= BATCH_BYTES)
        stream_up_to(bodies, &body);
    bodies->items[bodies->count++] = body;
    bodies->bytes += body.bytes;
}

void finish_deferred_bodies(struct deferred_bodies *bodies)
{
    if (bodies->count == 0)
        return;
    stream_up_to(bodies, &bodies->items[bodies->count - 1]);
    stream_fence();
}

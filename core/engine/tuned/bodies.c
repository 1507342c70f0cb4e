/* Copying a batch of deferred bodies with streaming stores. */
#include "engine/tuned/bodies.h"

#include "platform/streaming.h"

static void copy_words(char *to, const void *from, size_t bytes, bool streamed)
{
    for (size_t at = 0; at < bytes; at += WORD_BYTES) {
        if (streamed)
            stream_word(to + at, (const char *)from + at);
        else
            memcpy(to + at, (const char *)from + at, WORD_BYTES);
    }
}

/* Prefetches only into L2, which leaves L1's line fill buffers to the streaming stores. */
static void prefetch_source(const char *address)
{
    __builtin_prefetch(address, 0, 2);
}

/*
 * Copies one body. Streaming only part of a cache line is slow, so an unaligned head or tail is
 * streamed only if the adjacent body fills the rest of its line.
 */
static void stream_body(struct deferred_bodies *bodies, struct body body, const struct body *next)
{
    size_t at = LINE_BYTES - (uintptr_t)body.to % LINE_BYTES;
    bool fills_line = at == LINE_BYTES || body.to == bodies->streamed_end;
    copy_words(body.to, &body.mark, WORD_BYTES, fills_line);
    copy_words(body.to + WORD_BYTES, body.from + WORD_BYTES, at - WORD_BYTES, fills_line);

    /* Choose what to prefetch. If the sources are contiguous, go far enough ahead that the next
     * batch finds its headers in the cache. */
    const char *ahead = next->from;
    if (next->from == body.from + body.bytes)
        ahead = body.from + 2 * bodies->batch_bytes + STREAM_LEAD_BYTES;
    else if (body.bytes > SHORT_BATCH_BYTES)
        ahead = body.from + STREAM_LEAD_BYTES;
    prefetch_source(ahead);
    for (; at + LINE_BYTES <= body.bytes; at += LINE_BYTES) {
        prefetch_source(ahead + at);
        stream_line(body.to + at, body.from + at);
    }
    prefetch_source(ahead + at);

    bodies->streamed_end = body.to + body.bytes;
    copy_words(body.to + at, body.from + at, body.bytes - at, bodies->streamed_end == next->to);
}

static void stream_up_to(struct deferred_bodies *bodies, const struct body *next)
{
    for (size_t i = 0; i < bodies->count; i++)
        stream_body(bodies, bodies->items[i], i + 1 < bodies->count ? &bodies->items[i + 1] : next);
    bodies->count = bodies->bytes = 0;
}

void defer_body(struct deferred_bodies *bodies, struct body body)
{
    if (batch_is_full(bodies))
        stream_up_to(bodies, &body);
    add_to_batch(bodies, body);
}

void finish_deferred_bodies(struct deferred_bodies *bodies)
{
    if (bodies->count == 0)
        return;
    stream_up_to(bodies, &bodies->items[bodies->count - 1]);
    stream_fence();
}

/* Copying all of an object but its mark, which other workers race to write. */
#pragma once

#include "heap/object.h"
#include "platform/basics.h"

#include <string.h>

enum { MOVE_BYTES = 16, SMALL_OBJECT_BYTES = 256, STREAMED_OBJECT_BYTES = 512 };

static inline bool takes_two_moves(size_t bytes)
{
    return bytes - WORD_BYTES - MOVE_BYTES <= MOVE_BYTES;
}

/* The last move overlaps the one before it, so that no size needs a tail of words. */
static ALWAYS_INLINE void copy_small_body(struct object *copy, const struct object *original,
                                          size_t bytes)
{
    char *to = (char *)copy;
    const char *from = (const char *)original;
    if (unlikely(bytes == HEADER_BYTES)) {
        memcpy(to + WORD_BYTES, from + WORD_BYTES, WORD_BYTES);
        return;
    }
    memcpy(to + WORD_BYTES, from + WORD_BYTES, MOVE_BYTES);
    size_t last = bytes - MOVE_BYTES;
    for (size_t at = WORD_BYTES + MOVE_BYTES; !takes_two_moves(bytes) && at < last;
         at += MOVE_BYTES) {
        memcpy(to + at, from + at, MOVE_BYTES);
        __asm__("" : "+r"(at)); /* or the compiler makes a call of this loop */
    }
    memcpy(to + last, from + last, MOVE_BYTES);
}

struct body {
    char *to;
    const char *from;
    size_t bytes;
    uint64_t mark; /* the copy's */
};

/*
 * Nobody reads the copy of an object without references before the phase ends, so it can wait, and
 * go around the caches. Short batches keep the source one steady stream. But a CAS stalls until
 * earlier streamed stores have reached memory, and a long batch pays that seldom.
 */
enum { SHORT_BATCH_BYTES = 4096, LONG_BATCH_BYTES = 32768 };

struct deferred_bodies {
    size_t count;
    size_t bytes;
    size_t batch_bytes; /* one of the above */
    const char *streamed_end;
    struct body items[LONG_BATCH_BYTES / STREAMED_OBJECT_BYTES];
};

static inline bool batch_is_full(const struct deferred_bodies *bodies)
{
    return bodies->bytes >= bodies->batch_bytes;
}

static inline void add_to_batch(struct deferred_bodies *bodies, struct body body)
{
    bodies->items[bodies->count++] = body;
    bodies->bytes += body.bytes;
}

/* The same, after streaming the batch if it is full. */
void defer_body(struct deferred_bodies *bodies, struct body body);

/* Afterwards the bodies are ordered like any other store of this worker. */
void finish_deferred_bodies(struct deferred_bodies *bodies);

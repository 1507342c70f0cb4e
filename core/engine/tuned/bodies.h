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
 * go around the caches. Each waits at least for the next, whose source it then prefetches.
 */
struct deferred_bodies {
    size_t count;
    size_t bytes;
    const char *streamed_end;
    struct body items[64];
};

/* A CAS stalls until earlier streamed stores have reached memory, so between them batches pay. */
void defer_body(struct deferred_bodies *bodies, struct body body, bool between_atomics);

/* Afterwards the bodies are ordered like any other store of this worker. */
void finish_deferred_bodies(struct deferred_bodies *bodies);

/*
 * Copying an object's body: all but its mark word, which other workers may be racing to write.
 * Small bodies are copied inline, and large primitive ones in batches, with streaming stores.
 */
#pragma once

#include "heap/object.h"
#include "platform/assertions.h"

#include <string.h>

enum {
    MOVE_BYTES = 16,
    SMALL_OBJECT_BYTES = 256,
    SMALL_OBJECT_SLOTS = SMALL_OBJECT_BYTES / sizeof(uint32_t), /* at most, in any layout */
    STREAMED_OBJECT_BYTES = 512,
};

/*
 * True for objects of 24 to 40 bytes, or from 16 with compact headers, where that is the commonest
 * size. These are all larger than an array's header. A smaller size wraps around, and fails.
 */
static ALWAYS_INLINE bool takes_two_moves(struct layout layout, size_t bytes)
{
    size_t least = min_object_bytes(layout) + WORD_BYTES, most = WORD_BYTES + 2 * MOVE_BYTES;
    return bytes - least <= most - least;
}

/* Copies in moves of 8 or 16 bytes. The last may overlap the one before, to save a tail loop. */
static ALWAYS_INLINE void copy_small_body(struct layout layout, struct object *copy,
                                          const struct object *original, size_t bytes)
{
    char *to = (char *)copy;
    const char *from = (const char *)original;
    if (layout.kind != LAYOUT_COMPACT && unlikely(bytes == min_object_bytes(layout))) {
        memcpy(to + WORD_BYTES, from + WORD_BYTES, WORD_BYTES);
        return;
    }
    if (layout.kind == LAYOUT_COMPACT && bytes <= WORD_BYTES + MOVE_BYTES) {
        if (likely(bytes > WORD_BYTES)) {
            memcpy(to + WORD_BYTES, from + WORD_BYTES, WORD_BYTES);
            memcpy(to + bytes - WORD_BYTES, from + bytes - WORD_BYTES, WORD_BYTES);
        }
        return;
    }
    memcpy(to + WORD_BYTES, from + WORD_BYTES, MOVE_BYTES);
    size_t last = bytes - MOVE_BYTES;
    for (size_t at = WORD_BYTES + MOVE_BYTES; !takes_two_moves(layout, bytes) && at < last;
         at += MOVE_BYTES) {
        memcpy(to + at, from + at, MOVE_BYTES);
        __asm__("" : "+r"(at)); /* stops the compiler turning the loop into a memcpy() call */
    }
    memcpy(to + last, from + last, MOVE_BYTES);
}

/* A copy that is allocated and forwarded to, but not yet written. */
struct body {
    char *to;
    const char *from;
    size_t bytes;
    uint64_t mark; /* the copy's mark word */
};

/*
 * Nobody reads the copy of an object without references before the phase ends, so writing it can be
 * deferred, and can bypass the caches. A short batch keeps the reads of the source sequential, and
 * suits a worker that runs alone. Otherwise a long batch is better: a CAS stalls until earlier
 * streaming stores have reached memory, and that happens once per batch.
 */
enum { SHORT_BATCH_BYTES = 4096, LONG_BATCH_BYTES = 32768 };

struct deferred_bodies {
    size_t count;
    size_t bytes;
    size_t batch_bytes;       /* SHORT_BATCH_BYTES or LONG_BATCH_BYTES */
    const char *streamed_end; /* the end of the last copy written */
    struct body items[LONG_BATCH_BYTES / STREAMED_OBJECT_BYTES];
};

static inline bool batch_is_full(const struct deferred_bodies *bodies)
{
    return bodies->bytes >= bodies->batch_bytes;
}

static inline void add_to_batch(struct deferred_bodies *bodies, struct body body)
{
    ASSERT(bodies->count < COUNT_OF(bodies->items));
    bodies->items[bodies->count++] = body;
    bodies->bytes += body.bytes;
}

/* Adds a body to the batch. If the batch is full, it is written out first. */
void defer_body(struct deferred_bodies *bodies, struct body body);

/* Writes out the batch and fences, so that the copies are ordered like ordinary stores. */
void finish_deferred_bodies(struct deferred_bodies *bodies);

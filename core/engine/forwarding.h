/*
 * Forwarding. Of all the workers that meet an object of the collection set, one installs the
 * address of its copy in the original's mark word, and only that one writes and scans the copy.
 *
 * The mark publishes an address and nothing behind it. Nobody reads another worker's copy, or the
 * summary of its region, except after a hand-over of tasks or the end of a phase. That is why every
 * access to a mark is relaxed, and why the mark itself says whether the copy is young.
 */
#pragma once

#include "engine/thread_state.h"
#include "heap/cards.h"

#include <string.h>

#define MARK_COPY_IS_YOUNG UINT64_C(4)

static inline uint64_t forwarding_to(const struct object *copy, enum space space)
{
    return (uintptr_t)copy | MARK_FORWARDED | (space == SPACE_SURVIVOR ? MARK_COPY_IS_YOUNG : 0);
}

static inline struct object *forwardee(uint64_t forwarding)
{
    return (struct object *)(uintptr_t)(forwarding & ~(MARK_FORWARDED | MARK_COPY_IS_YOUNG));
}

/* True if we won. If not, `*mark` becomes the winner's forwarding. */
static inline bool try_forward(struct object *object, uint64_t *mark, uint64_t forwarding)
{
    /* Relaxed, with the other workers' CAS and object_mark(): see above. */
    return atomic_compare_exchange_strong_explicit(&object->mark, mark, forwarding,
                                                   memory_order_relaxed, memory_order_relaxed);
}

static inline enum space destination_space(const struct thread_state *state,
                                           struct region_summary source, uint64_t mark)
{
    return source.young && mark_age(mark) < state->labs.tenuring_threshold ? SPACE_SURVIVOR
                                                                           : SPACE_OLD;
}

/* Word by word up to eight words, as in HotSpot. The mark is left out: others race to write it. */
static ALWAYS_INLINE void copy_body(struct object *copy, const struct object *original,
                                    size_t bytes)
{
    char *to = (char *)copy;
    const char *from = (const char *)original;
    if (bytes > 8 * (size_t)WORD_BYTES) {
        memcpy(to + WORD_BYTES, from + WORD_BYTES, bytes - WORD_BYTES);
        return;
    }
#pragma GCC unroll 7
    for (size_t offset = WORD_BYTES; offset < 8 * (size_t)WORD_BYTES; offset += WORD_BYTES)
        if (offset < bytes)
            memcpy(to + offset, from + offset, WORD_BYTES);
}

/* Counts a copy's bytes, by age and by source region. Returns the mark that it is to have. */
static ALWAYS_INLINE uint64_t count_copy(struct thread_state *state, struct allocation copy,
                                         size_t bytes, uint64_t mark, uint32_t source_index)
{
    state->surviving_bytes[source_index] += bytes;
    if (copy.space == SPACE_OLD) {
        record_block(state->heap, copy.object, bytes);
        return mark;
    }
    state->age_bytes[mark_age(mark) + 1] += bytes;
    return mark + MARK_AGE_ONE; /* it was below the threshold, which is at most MAX_AGE */
}

/* NULL unless the object is forwarded. */
static inline struct object *forwarded_survivor(const struct object *object)
{
    uint64_t mark = object_mark(object);
    return mark_is_forwarded(mark) ? forwardee(mark) : NULL;
}

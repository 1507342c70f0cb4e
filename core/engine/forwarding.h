/*
 * Forwarding, and the steps of a copy that all engines share.
 *
 * Invariant: of all the workers that reach an object in the collection set, exactly one installs a
 * forwarding pointer in its mark word, and only that worker writes the copy and queues its scan.
 *
 * A forwarding pointer publishes the copy's address, not its contents. No worker reads another's
 * copy, or the summary of the copy's region, until it has received a task for it or the phase has
 * ended, and both of those synchronise. So every access to a mark word can be relaxed, and the
 * forwarding pointer carries its own bit for "the copy is young".
 *
 * A compact header's class is lost with the mark, and the copy may not be written yet. So a worker
 * takes the class only from a mark that it loaded unforwarded, and a loser never asks for it again.
 */
#pragma once

#include "engine/thread_state.h"
#include "heap/cards.h"
#include "platform/compare_and_swap.h"

#include <string.h>

/* In a forwarding pointer: a slot in an old region needs a card, once it points to the survivor. */
#define MARK_COPY_IS_YOUNG UINT64_C(4)

/* The mark word that forwards to `copy`. */
static inline uint64_t forwarding_to(const struct object *copy, enum space space)
{
    return (uintptr_t)copy | MARK_FORWARDED | (space == SPACE_SURVIVOR ? MARK_COPY_IS_YOUNG : 0);
}

static inline struct object *forwardee(uint64_t forwarding)
{
    return (struct object *)(uintptr_t)(forwarding & ~(MARK_FORWARDED | MARK_COPY_IS_YOUNG));
}

/* References into a retained region need cards, just as those to a young copy do. */
static inline uint64_t forwarding_to_itself(const struct object *object, bool is_retained)
{
    return forwarding_to(object, is_retained ? SPACE_SURVIVOR : SPACE_OLD);
}

/* The forwarding pointer that a forwarded mark stands for, which a self-forwarded one lacks. */
static ALWAYS_INLINE uint64_t forwarding_in(const struct object *object, uint64_t mark)
{
    bool is_pointer = mark & (MARK_FORWARDED & ~MARK_UNLOCKED);
    return likely(is_pointer) ? mark : forwarding_to_itself(object, mark & MARK_RETAINED);
}

/* Races to install a forwarding pointer. True if we won; if not, `*mark` becomes the winner's. */
static ALWAYS_INLINE bool try_forward(struct object *object, uint64_t *mark, uint64_t forwarding)
{
    ASSERT(!mark_is_forwarded(*mark) && mark_is_forwarded(forwarding));
    /* Relaxed, with the other workers' CAS and object_mark(): see above. */
    if (likely(compare_and_swap_relaxed(&object->mark, mark, forwarding)))
        return true;
    *mark = forwarding_in(object, *mark);
    return false;
}

/* Tenuring: a young object below the threshold stays young, and all others go to old regions. */
static inline enum space destination_space(const struct thread_state *state,
                                           struct region_summary source, uint64_t mark)
{
    return source.young && mark_age(mark) < state->labs.tenuring_threshold ? SPACE_SURVIVOR
                                                                           : SPACE_OLD;
}

/*
 * Copies all but the mark word, which other workers may be racing to write. Objects of up to eight
 * words are copied word by word, as in HotSpot.
 */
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

/*
 * Counts a copy in its source region's surviving bytes, and enters it in the age table if it is
 * young or the block-offset table if it is old. Returns its mark word, one older if it is young.
 */
static ALWAYS_INLINE uint64_t count_copy(struct thread_state *state, struct allocation copy,
                                         size_t bytes, uint64_t mark, uint32_t source_index)
{
    ASSERT(!mark_is_forwarded(mark) && source_index < state->counter_capacity);
    ASSERT(view_summary(&state->view, copy.object)->role == ROLE_NONE);
    ASSERT(view_summary(&state->view, copy.object)->young == (copy.space == SPACE_SURVIVOR));
    state->surviving_bytes[source_index] += bytes;
    if (copy.space == SPACE_OLD) {
        record_block(state->heap, copy.object, bytes);
        return mark;
    }
    ASSERT(mark_age(mark) < MAX_AGE);
    state->age_bytes[mark_age(mark) + 1] += bytes;
    return mark + MARK_AGE_ONE; /* no overflow: the age was below a threshold of at most MAX_AGE */
}

/* The object's forwardee, or NULL if it is not forwarded. */
static inline struct object *forwarded_survivor(const struct object *object)
{
    uint64_t mark = object_mark(object);
    return mark_is_forwarded(mark) ? forwardee(forwarding_in(object, mark)) : NULL;
}

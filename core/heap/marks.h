/*
 * The mark bitmap and the SATB barrier. The marking itself is in cycle/marking.h.
 *
 * Invariant (snapshot at the beginning): marking finds every object that was reachable when it
 * started. An object below its region's top at mark start (TAMS) existed then, and is live if it
 * gets a mark bit. Objects above TAMS, and all young objects, are implicitly live.
 */
#pragma once

#include "heap/heap.h"

static inline size_t mark_bit_of(const struct heap *heap, const void *address)
{
    return (size_t)((const char *)address - heap->view.base) / WORD_BYTES;
}

static inline bool is_marked(const struct heap *heap, const void *object)
{
    size_t bit = mark_bit_of(heap, object);
    return heap->mark_bits[bit / 64] >> (bit % 64) & 1;
}

static inline void set_marked(struct heap *heap, const struct object *object)
{
    size_t bit = mark_bit_of(heap, object);
    heap->mark_bits[bit / 64] |= UINT64_C(1) << (bit % 64);
}

/*
 * Sets a mark bit atomically, and returns true if this call set it. Marking does not use the bits
 * of the collection set or of new copies, so a pause may borrow them if it clears them again.
 * Relaxed, with other calls as partners: a bit publishes no data.
 */
static inline bool set_marked_shared(struct heap *heap, const void *object)
{
    size_t bit = mark_bit_of(heap, object);
    uint64_t *word = &heap->mark_bits[bit / 64], mask = UINT64_C(1) << (bit % 64);
    return !(__atomic_load_n(word, __ATOMIC_RELAXED) & mask) &&
           !(__atomic_fetch_or(word, mask, __ATOMIC_RELAXED) & mask);
}

static inline void clear_marked(struct heap *heap, const void *object)
{
    size_t bit = mark_bit_of(heap, object);
    heap->mark_bits[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

/* The first marked object in [from, end), or `end`. */
static inline char *next_marked(const struct heap *heap, const char *from, const char *end)
{
    size_t bit = mark_bit_of(heap, from), last = mark_bit_of(heap, end);
    while (bit < last && !(heap->mark_bits[bit / 64] >> (bit % 64)))
        bit = round_up(bit + 1, 64);
    if (bit < last)
        bit += (size_t)__builtin_ctzl(heap->mark_bits[bit / 64] >> (bit % 64));
    return heap->view.base + min_size(bit, last) * WORD_BYTES;
}

/* True if the object is neither marked nor implicitly live. */
static inline bool lacks_mark(const struct heap *heap, const struct object *object)
{
    return (const char *)object < region_of(heap, object)->top_at_mark_start &&
           !is_marked(heap, object);
}

/*
 * True for a dead object between remark and cleanup. Its references may dangle, because their
 * targets may have been scrubbed already.
 */
static inline bool is_known_dead(const struct heap *heap, const struct object *object)
{
    return heap->marking_phase == MARKING_SCRUBS && lacks_mark(heap, object);
}

static inline size_t region_live_bytes(const struct region *region)
{
    return region->marked_bytes + (size_t)(region_top(region) - region->top_at_mark_start);
}

/*
 * The SATB pre-write barrier: queues a reference that is about to be overwritten, so that marking
 * still traces it. Reading a weak root or a referent needs it too, as marking does not trace those.
 */
static inline void satb_enqueue(struct heap *heap, struct object *target)
{
    if (unlikely(heap->marking_phase == MARKING_TRACES) && target && lacks_mark(heap, target))
        pointer_list_push(&heap->satb_queue, target);
}

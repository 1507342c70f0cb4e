/*
 * What marking knows of the heap (cycle/marking.h does the work).
 *
 * Marking traces the graph as it was when it started: a snapshot at the beginning (SATB). Objects
 * below their region's `top_at_mark_start` (G1's TAMS) were there then, and are live if they get a
 * mark. Those above it, and all young ones, are live without.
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
 * A pause may use the bits of its collection set and its copies, which marking does not, if it
 * leaves them clear. True if this call set it. Relaxed, with itself: a bit publishes nothing.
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

static inline bool lacks_mark(const struct heap *heap, const struct object *object)
{
    return (const char *)object < region_of(heap, object)->top_at_mark_start &&
           !is_marked(heap, object);
}

/* Between remark and cleanup, such an object may name others that have been scrubbed. */
static inline bool is_known_dead(const struct heap *heap, const struct object *object)
{
    return heap->marking_phase == MARKING_SCRUBS && lacks_mark(heap, object);
}

static inline size_t region_live_bytes(const struct region *region)
{
    return region->marked_bytes + (size_t)(region_top(region) - region->top_at_mark_start);
}

/*
 * The pre-write barrier: a reference that is about to be overwritten was part of the snapshot.
 * Whoever reads a weak root or a referent calls it too, as marking does not follow those.
 */
static inline void satb_enqueue(struct heap *heap, struct object *target)
{
    if (unlikely(heap->marking_phase == MARKING_TRACES) && target && lacks_mark(heap, target))
        pointer_list_push(&heap->satb_queue, target);
}

/* A slot: a place that holds a reference, in an object or a root. Only this file knows its
 * encoding. */
#pragma once

#include "heap/layout.h"

struct object;
struct slot; /* never defined, because its size depends on the layout */

static ALWAYS_INLINE struct slot *slot_at(struct layout layout, const struct slot *first,
                                          size_t index)
{
    return (struct slot *)((char *)first + index * slot_bytes(layout));
}

static ALWAYS_INLINE size_t slots_between(struct layout layout, const struct slot *first,
                                          const struct slot *end)
{
    return (size_t)((const char *)end - (const char *)first) / slot_bytes(layout);
}

static ALWAYS_INLINE bool slot_is_null(struct layout layout, const struct slot *slot)
{
    return layout.kind == LAYOUT_WIDE ? !*(struct object *const *)slot : !*(const uint32_t *)slot;
}

/* The _not_null forms skip a 4-byte reference's test for null, like HotSpot's decode_not_null. */
static ALWAYS_INLINE struct object *slot_load_not_null(struct layout layout,
                                                       const struct slot *slot)
{
    if (layout.kind == LAYOUT_WIDE)
        return *(struct object *const *)slot;
    uintptr_t words = *(const uint32_t *)slot;
    return (struct object *)(layout.narrow_base + words * WORD_BYTES);
}

static ALWAYS_INLINE void slot_store_not_null(struct layout layout, struct slot *slot,
                                              struct object *target)
{
    if (layout.kind == LAYOUT_WIDE)
        *(struct object **)slot = target;
    else
        *(uint32_t *)slot = (uint32_t)(((uintptr_t)target - layout.narrow_base) / WORD_BYTES);
}

static ALWAYS_INLINE struct object *slot_load(struct layout layout, const struct slot *slot)
{
    if (layout.kind == LAYOUT_WIDE)
        return *(struct object *const *)slot;
    uint32_t words = *(const uint32_t *)slot;
    return words ? (struct object *)(layout.narrow_base + (uintptr_t)words * WORD_BYTES) : NULL;
}

/* A store without barriers, for roots and for the collector. Mutators use heap_store(). */
static ALWAYS_INLINE void slot_store(struct layout layout, struct slot *slot, struct object *target)
{
    if (layout.kind == LAYOUT_WIDE)
        *(struct object **)slot = target;
    else
        *(uint32_t *)slot =
            target ? (uint32_t)(((uintptr_t)target - layout.narrow_base) / WORD_BYTES) : 0;
}

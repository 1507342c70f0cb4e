/*
 * The three ways in which 64-bit HotSpot lays out objects. Offsets are in bytes.
 *
 *                   0          8         12         16
 *     wide          | mark     | class   | length*  | 8-byte references ...
 *     compressed    | mark     | class   | length*, then 4-byte references ...
 *     compact       | mark     | length*, then 4-byte references ...
 *
 *     * Only an array has a length. A wide instance keeps an int field there.
 *       A compact header has the class in the mark.
 *
 * Code that is not hot passes the heap's layout around and branches on it. A copy loop is written
 * once as an ALWAYS_INLINE function of the layout, and SPECIALISE() compiles it for each.
 */
#pragma once

#include "platform/basics.h"

enum { WORD_BYTES = 8 };

enum layout_kind { LAYOUT_WIDE, LAYOUT_COMPRESSED, LAYOUT_COMPACT, LAYOUT_KINDS };

/* Passed by value, so that a constant `kind` folds every branch below. */
struct layout {
    enum layout_kind kind;
    /* A 4-byte reference counts words from here. It lies below the heap, so 0 can mean null. */
    uintptr_t narrow_base;
};

/* A heap with 4-byte references must be smaller than this. */
#define NARROW_HEAP_LIMIT_BYTES (32 * GIB)

/* Calls function(layout, ...), with a `kind` that is a compile-time constant. */
#define SPECIALISE(layout, function, ...)                                                    \
    ((layout).kind == LAYOUT_WIDE ? function(fixed_layout(layout, LAYOUT_WIDE), __VA_ARGS__) \
     : (layout).kind == LAYOUT_COMPRESSED                                                    \
         ? function(fixed_layout(layout, LAYOUT_COMPRESSED), __VA_ARGS__)                    \
         : function(fixed_layout(layout, LAYOUT_COMPACT), __VA_ARGS__))

static ALWAYS_INLINE struct layout fixed_layout(struct layout layout, enum layout_kind kind)
{
    return (struct layout){kind, layout.narrow_base};
}

static ALWAYS_INLINE size_t slot_bytes(struct layout layout)
{
    return layout.kind == LAYOUT_WIDE ? 8 : 4;
}

/* The mark and the class. An array's length follows. */
static ALWAYS_INLINE size_t header_bytes(struct layout layout)
{
    return layout.kind == LAYOUT_COMPACT ? 8 : 12;
}

static ALWAYS_INLINE size_t array_header_bytes(struct layout layout)
{
    return header_bytes(layout) + sizeof(uint32_t);
}

/* Where the first reference of an instance or an array lies. */
static ALWAYS_INLINE size_t first_slot_offset(struct layout layout, bool is_array)
{
    return is_array || layout.kind == LAYOUT_WIDE ? array_header_bytes(layout)
                                                  : header_bytes(layout);
}

/* Also the smallest gap that a filler can take. */
static ALWAYS_INLINE size_t min_object_bytes(struct layout layout)
{
    return round_up(header_bytes(layout), WORD_BYTES);
}

/* HotSpot packs an instance's fields without gaps, whatever their order. */
static inline size_t instance_bytes(struct layout layout, size_t slots, size_t primitive_bytes)
{
    return round_up(header_bytes(layout) + slots * slot_bytes(layout) + primitive_bytes,
                    WORD_BYTES);
}

static inline size_t array_bytes(struct layout layout, size_t length, size_t element_bytes)
{
    return round_up(array_header_bytes(layout) + length * element_bytes, WORD_BYTES);
}

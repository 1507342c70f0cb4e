/*
 * Objects: the mark word, the class and the slots, in any layout (layout.h).
 *
 * An object's references are adjacent and come before its other fields, so a class's reference map
 * is one count.
 */
#pragma once

#include "heap/slot.h"

#include <stdatomic.h>

enum { MAX_AGE = 15 };

/* What follows the mark depends on the layout. */
struct object {
    _Atomic uint64_t mark;
};

/*
 * The mark word:
 *
 *     bits 0-1    01, or 11 if the rest is a forwarding pointer. No object here is ever locked
 *     bit  2      beside 01: the object is forwarded to itself, and keeps its other bits
 *     bits 3-6    the age
 *     bit  7      beside bit 2: its region is retained, so references to it need cards
 *     bits 8-38   the identity hash
 *     bits 42-63  with compact headers, the class; in `compressed`, MARK_COMPRESSED; in `wide`, 0
 */
#define MARK_STATE_MASK UINT64_C(3)
#define MARK_UNLOCKED UINT64_C(1)
#define MARK_FORWARDED UINT64_C(3)
#define MARK_SELF_FORWARDED UINT64_C(4)
#define MARK_AGE_ONE (UINT64_C(1) << 3)
#define MARK_AGE_MASK (MAX_AGE * MARK_AGE_ONE)
#define MARK_RETAINED (UINT64_C(1) << 7)
#define MARK_HASH_SHIFT 8
#define MARK_HASH_MASK ((uint64_t)INT32_MAX << MARK_HASH_SHIFT)
#define MARK_CLASS_SHIFT 42
#define MARK_CLASS_MASK (UINT64_MAX << MARK_CLASS_SHIFT)
#define MARK_COMPRESSED (UINT64_C(1) << 63) /* for evac_load(), which has no heap to ask */
#define COMPACT_CLASS_LIMIT (UINT32_C(1) << (64 - MARK_CLASS_SHIFT))

/*
 * This load and the store below are relaxed, with the CAS in try_forward() as partner: a mark word
 * never publishes other memory (see engine/forwarding.h).
 */
static inline uint64_t object_mark(const struct object *object)
{
    return atomic_load_explicit(&object->mark, memory_order_relaxed);
}

static inline void object_set_mark(struct object *object, uint64_t mark)
{
    atomic_store_explicit(&object->mark, mark, memory_order_relaxed);
}

static inline unsigned mark_age(uint64_t mark)
{
    return (unsigned)((mark & MARK_AGE_MASK) / MARK_AGE_ONE);
}

/* To a copy or to itself. */
static inline bool mark_is_forwarded(uint64_t mark)
{
    return mark & ((MARK_FORWARDED | MARK_SELF_FORWARDED) & ~MARK_UNLOCKED);
}

/* The mark of a new object. */
static ALWAYS_INLINE uint64_t initial_mark(struct layout layout, uint32_t class_index)
{
    if (layout.kind == LAYOUT_COMPACT)
        return MARK_UNLOCKED | (uint64_t)class_index << MARK_CLASS_SHIFT;
    return layout.kind == LAYOUT_COMPRESSED ? MARK_UNLOCKED | MARK_COMPRESSED : MARK_UNLOCKED;
}

static inline void object_set_hash(struct object *object, uint32_t hash)
{
    object_set_mark(object, (object_mark(object) & ~MARK_HASH_MASK) |
                                ((uint64_t)hash << MARK_HASH_SHIFT & MARK_HASH_MASK));
}

/*
 * A class gives an object's size and slots as a fixed part plus `length` elements. An instance has
 * no elements, and an array's fixed part is just the header, so one formula serves both.
 */
struct object_class {
    uint32_t fixed_bytes; /* with the header */
    uint32_t fixed_slots;
    uint16_t element_bytes;
    uint16_t element_slots;
    bool is_weak; /* slot 0 holds a referent, which the object does not keep alive */
};

enum builtin_class {
    CLASS_FILLER = 1, /* fills a gap, to keep a region walkable; 0 is never a valid class */
    CLASS_BYTE_ARRAY,
    CLASS_REFERENCE_ARRAY,
    CLASS_WEAK_REFERENCE, /* the referent, then one strong reference */
    BUILTIN_CLASS_COUNT,
    /* Only a compact heap has gaps of one word, and this class for them. */
    CLASS_WORD_FILLER = BUILTIN_CLASS_COUNT,
};

static ALWAYS_INLINE bool is_filler_class(struct layout layout, uint32_t class_index)
{
    return class_index == CLASS_FILLER ||
           (layout.kind == LAYOUT_COMPACT && class_index == CLASS_WORD_FILLER);
}

static inline bool class_is_array(const struct object_class *class)
{
    return class->element_bytes != 0;
}

static inline bool class_is_primitive_array(const struct object_class *class)
{
    return class_is_array(class) && class->element_slots == 0;
}

static inline size_t class_bytes(const struct object_class *class, uint32_t length)
{
    size_t bytes = class->fixed_bytes + (size_t)length * class->element_bytes;
    return (bytes + WORD_BYTES - 1) & ~(size_t)(WORD_BYTES - 1);
}

static inline size_t class_slots(const struct object_class *class, uint32_t length)
{
    return class->fixed_slots + (size_t)length * class->element_slots;
}

/*
 * The class of an object whose mark was `mark`. A forwarding pointer overwrites a compact header's
 * class, so a copy loop loads the mark once, and passes the value that it found unforwarded.
 */
static ALWAYS_INLINE uint32_t class_index_with(struct layout layout, const struct object *object,
                                               uint64_t mark)
{
    if (layout.kind == LAYOUT_COMPACT)
        return (uint32_t)(mark >> MARK_CLASS_SHIFT);
    return *(const uint32_t *)(object + 1);
}

/* For an object that no worker can be forwarding. */
static ALWAYS_INLINE uint32_t object_class_index(struct layout layout, const struct object *object)
{
    return class_index_with(layout, object,
                            layout.kind == LAYOUT_COMPACT ? object_mark(object) : 0);
}

static ALWAYS_INLINE uint32_t *array_length_field(struct layout layout, const struct object *array)
{
    return (uint32_t *)((char *)array + header_bytes(layout));
}

/* The `length` for class_bytes() and class_slots(), which ignore an instance's. */
static ALWAYS_INLINE uint32_t object_length(struct layout layout, const struct object_class *class,
                                            const struct object *object)
{
    /* A wide instance has an int field there, which is harmless to read and saves the branch. */
    bool has_field = layout.kind == LAYOUT_WIDE || class_is_array(class);
    return has_field ? *array_length_field(layout, object) : 0;
}

static ALWAYS_INLINE struct slot *object_slot(struct layout layout,
                                              const struct object_class *class,
                                              const struct object *object, size_t index)
{
    const char *first = (const char *)object + first_slot_offset(layout, class_is_array(class));
    return slot_at(layout, (const struct slot *)first, index);
}

/* Writes the mark and the class, but not an array's length. */
static ALWAYS_INLINE struct object *object_init(struct layout layout, void *memory,
                                                uint32_t class_index)
{
    struct object *object = memory;
    object_set_mark(object, initial_mark(layout, class_index));
    if (layout.kind != LAYOUT_COMPACT)
        *(uint32_t *)(object + 1) = class_index;
    return object;
}

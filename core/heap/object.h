/*
 * Objects, laid out as in 64-bit HotSpot without compressed references:
 *
 *     mark word (8) | class index (4) | array length, or an int field (4) | references | payload
 *
 * An object's references are adjacent and come first, so a class's reference map is one count.
 */
#pragma once

#include "platform/basics.h"

#include <stdatomic.h>

enum { WORD_BYTES = 8, HEADER_BYTES = 16, MAX_AGE = 15 };

/* A location that holds a reference. Only slot_load() and slot_store() know its encoding. */
struct slot {
    struct object *encoded;
};

struct object {
    _Atomic uint64_t mark;
    uint32_t class_index;
    uint32_t length;
    struct slot slots[];
};
_Static_assert(sizeof(struct object) == HEADER_BYTES, "the header is two words");

static inline struct object *slot_load(const struct slot *slot)
{
    return slot->encoded;
}

/* A store without barriers, for roots and for the collector. Mutators use heap_store(). */
static inline void slot_store(struct slot *slot, struct object *target)
{
    slot->encoded = target;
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
};

static inline size_t class_bytes(const struct object_class *class, uint32_t length)
{
    size_t bytes = class->fixed_bytes + (size_t)length * class->element_bytes;
    return (bytes + WORD_BYTES - 1) & ~(size_t)(WORD_BYTES - 1);
}

static inline size_t class_slots(const struct object_class *class, uint32_t length)
{
    return class->fixed_slots + (size_t)length * class->element_slots;
}

/* The mark word: bits 0-1 the lock state, bits 3-6 the age, bits 8-38 the identity hash. */
#define MARK_STATE_MASK UINT64_C(3)
#define MARK_UNLOCKED UINT64_C(1)
#define MARK_FORWARDED UINT64_C(3)
#define MARK_AGE_ONE (UINT64_C(1) << 3)
#define MARK_AGE_MASK (MAX_AGE * MARK_AGE_ONE)
#define MARK_HASH_SHIFT 8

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

static inline bool mark_is_forwarded(uint64_t mark)
{
    return mark & (MARK_FORWARDED & ~MARK_UNLOCKED); /* no object here is ever locked */
}

static inline void object_set_hash(struct object *object, uint32_t hash)
{
    uint64_t state_and_age = object_mark(object) & (MARK_STATE_MASK | MARK_AGE_MASK);
    object_set_mark(object, state_and_age | (uint64_t)(hash & INT32_MAX) << MARK_HASH_SHIFT);
}

static inline struct object *object_init(void *memory, uint32_t class_index, uint32_t length)
{
    struct object *object = memory;
    object_set_mark(object, MARK_UNLOCKED);
    object->class_index = class_index;
    object->length = length;
    return object;
}

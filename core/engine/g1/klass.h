/*
 * Classes in the form that HotSpot's collectors read them (its Klass), for --class-metadata
 * hotspot. They say the same as the heap's flat table, from which they are made.
 */
#pragma once

#include "heap/heap.h"

/* Selects the function that scans an object. */
enum klass_kind {
    KLASS_INSTANCE,
    KLASS_WEAK_REFERENCE,
    KLASS_PRIMITIVE_ARRAY,
    KLASS_REFERENCE_ARRAY,
    KLASS_KINDS,
};

/* A run of adjacent reference fields (HotSpot's oop map block). */
struct reference_map {
    uint32_t offset;
    uint32_t count;
};

struct klass {
    /* If positive, an instance's size. An array's is negative, with the header's size in its third
     * byte and the base-2 logarithm of an element's size in its first. */
    int32_t layout_helper;
    enum klass_kind kind;
    uint32_t map_count;
    /* HotSpot's maps follow the class's other members and method tables, in another cache line. Our
     * objects need at most one. A weak reference's leaves out the referent. */
    CACHE_ALIGNED struct reference_map maps[1];
};

/* What turns a header's class bits into an address. As in HotSpot, it is known only at run time. */
struct klass_encoding {
    const char *base;
    unsigned shift;
};

static ALWAYS_INLINE const struct klass *klass_decode(const struct klass_encoding *encoding,
                                                      uint32_t class_index)
{
    return (const void *)(encoding->base + ((size_t)class_index << encoding->shift));
}

enum { HELPER_HEADER_SHIFT = 16 };

static ALWAYS_INLINE size_t size_given_klass(struct layout layout, const struct klass *klass,
                                             const struct object *object)
{
    if (klass->layout_helper > 0)
        return (size_t)klass->layout_helper;
    uint32_t helper = (uint32_t)klass->layout_helper;
    size_t element_bytes = (size_t)*array_length_field(layout, object) << (uint8_t)helper;
    return round_up((uint8_t)(helper >> HELPER_HEADER_SHIFT) + element_bytes, WORD_BYTES);
}

/* The classes of one heap, which all workers share. */
struct class_space {
    pthread_mutex_t lock;
    struct klass *klasses;
    atomic_uint count;
};

void class_space_init(struct class_space *space);
void class_space_release(struct class_space *space);

/*
 * For each worker at the start of a pause: the first adds any classes that the heap has gained, and
 * otherwise none takes the lock. The result holds for that pause. Its `base` is NULL when out of
 * memory.
 */
struct klass_encoding class_space_update(struct class_space *space, const struct heap *heap);

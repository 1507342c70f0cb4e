/* What shapes and workloads allocate with. Once the heap is full, every call does nothing. */
#pragma once

#include "base/allocation.h"
#include "heap/allocate.h"
#include "heap/cards.h"
#include "heap/roots.h"
#include "platform/random.h"

/*
 * Sizes in the wide layout. Shapes and workloads are planned in these whatever the heap's layout,
 * so that every layout gets the same objects.
 */
enum { NODE_BYTES = 32, WIDE_SLOT_BYTES = 8, WIDE_HEADER_BYTES = 16 /* of an array */ };

/* The size of the records that fill the cards of an old generation, in every layout. */
enum { OLD_RECORD_BYTES = 64 };

/* The first five have the fields of their twins in jvm/Shapes.java. */
struct classes {
    uint32_t node; /* two references */
    uint32_t map;
    uint32_t map_entry;
    uint32_t string;
    uint32_t boxed_long;
    uint32_t record;     /* four references, and 64 bytes when wide */
    uint32_t old_record; /* a record, filled up to OLD_RECORD_BYTES */
    uint32_t end;        /* the index that follows all these */
};

size_t node_bytes(struct layout layout);
/* An entry, its string and its boxed value. */
size_t entry_instances_bytes(struct layout layout);

bool define_classes(struct heap *heap, struct classes *classes);

struct builder {
    struct heap *heap;
    struct classes classes;
    struct random random;
    size_t roots;             /* of a shape; 0 for one */
    size_t chains;            /* of the list shape; 0 for one */
    size_t array_length;      /* in the ref-array shape; 0 for the usual */
    uint64_t allocated_bytes; /* in the heap's own layout */
    uint64_t humongous_bytes; /* the part of that which no pause copies */
    uint32_t serial;          /* goes into each node with room for it, so that no two look alike */
    bool allocates_old;
    bool is_full;
};

/* Roots lie outside the heap, so a larger heap would not help one that finds no room. */
static inline void add_root(struct root_set *roots, struct object *target)
{
    require_memory(root_set_add(roots, target));
}

static inline struct object *new_object(struct builder *builder, uint32_t class, uint32_t length)
{
    struct object *object = builder->allocates_old ? heap_allocate_old(builder->heap, class, length)
                                                   : heap_allocate(builder->heap, class, length);
    size_t bytes = class_bytes(&builder->heap->view.classes[class], length);
    builder->allocated_bytes += bytes;
    builder->humongous_bytes += is_humongous_size(builder->heap, bytes) ? bytes : 0;
    builder->is_full |= !object;
    return object;
}

static inline struct object *new_node(struct builder *builder)
{
    return new_object(builder, builder->classes.node, builder->serial++);
}

static inline struct object *new_references(struct builder *builder, size_t length)
{
    return new_object(builder, CLASS_REFERENCE_ARRAY, (uint32_t)length);
}

static inline void new_garbage(struct builder *builder, size_t kibibytes)
{
    for (size_t i = 0; i < kibibytes; i++)
        new_object(builder, CLASS_BYTE_ARRAY, KIB - WIDE_HEADER_BYTES);
}

/* Filled with seeded noise. */
struct object *new_bytes(struct builder *builder, size_t length);

static inline void link_to(struct builder *builder, struct object *holder, size_t index,
                           struct object *target)
{
    if (holder)
        heap_store(builder->heap, slot_of_object(&builder->heap->view, holder, index), target);
}

static inline struct object *linked_from(const struct builder *builder, const struct object *holder,
                                         size_t index)
{
    return load_reference(&builder->heap->view, holder, index);
}

static inline size_t count_slots(const struct builder *builder, const struct object *holder)
{
    return object_slots(&builder->heap->view, holder);
}

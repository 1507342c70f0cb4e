/*
 * The heap: one mapping, cut into equal regions.
 *
 * Between pauses (verify.h checks all of this):
 *  - a region in use is a run of whole objects from `bottom` to `top`;
 *  - every reference in every object, dead ones too, is null or names an object (but see
 *    is_known_dead() in marks.h);
 *  - a reference from outside the young regions into another, tracked region is on a dirty, logged
 *    card or in that region's remembered set.
 * A pause always evacuates all young regions, so their own references need no record.
 */
#pragma once

#include "heap/card_log.h"
#include "heap/object.h"
#include "heap/remembered_set.h"
#include "platform/pointer_list.h"
#include "platform/pool.h"

#define MAX_HEAP_BYTES (1024 * GIB) /* keeps a card number within 32 bits */

enum { MAX_PARTITIONS = MAX_NODES + 1 };

enum region_kind {
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_HUMONGOUS, /* all or part of one object of more than half a region, which never moves */
    REGION_KINDS,
};

struct region {
    CACHE_ALIGNED _Atomic(char *) top;
    char *bottom;
    char *scan_limit; /* in a pause: cards are scanned below this, and objects copied above it */
    char *top_at_mark_start; /* see marks.h; `bottom` outside a marking cycle */
    size_t marked_bytes;
    uint32_t allocated_objects; /* by the mutator, for forecasts */
    uint32_t allocated_slots;
    enum region_kind kind;
    atomic_bool evacuation_failed;
    atomic_bool is_flagged; /* in a pause: for the engine, which leaves it false */
    atomic_bool reached;    /* in a pause: a reference to this reclaim candidate was met */
    struct object *humongous;
    struct remembered_set remembered;
    struct pointer_list code_roots; /* struct code_blob, for each that refers into the region */
};

/* What the running pause does with a region. */
enum region_role {
    ROLE_NONE,
    ROLE_EVACUATED,         /* in the collection set */
    ROLE_OPTIONAL,          /* may join it in a later increment */
    ROLE_RECLAIM_CANDIDATE, /* humongous, and freed unless a reference to it turns up */
};

/* What the copy loop asks about a region, in a table of its own so that it stays in the cache. */
struct region_summary {
    uint8_t role;
    bool young;
    bool tracked; /* references into it are remembered */
    uint8_t partition;
    uint32_t index; /* evacuated: its survivor counter; optional: its place in the plan */
};

/* A run of regions with one memory policy: typically, one NUMA node's part of the heap. */
struct partition {
    uint32_t first_region;
    uint32_t end_region;
    uint32_t initial_end;   /* regions from here on start without pages */
    uint32_t committed_end; /* and those from here on still have none */
    uint32_t free_regions;
    int node; /* NO_NODE if interleaved */
};

/* Growable slots outside the heap. A root is known by its index. */
struct root_set {
    struct slot *slots;
    size_t count;
    size_t capacity;
};

/* All that the copy loop reads of the heap, small enough to copy into registers. */
struct heap_view {
    char *base;
    size_t bytes;
    unsigned region_shift;
    struct region_summary *summaries;
    struct object_class *classes;
};

enum marking_phase {
    MARKING_IDLE,
    MARKING_TRACES,
    MARKING_SCRUBS, /* from remark to cleanup: old regions' remembered sets are still being filled
                     */
};

struct heap {
    struct heap_view view;
    size_t region_bytes;
    uint32_t region_count;
    uint32_t class_count;
    struct region *regions;

    struct partition partitions[MAX_PARTITIONS];
    unsigned partition_count;
    unsigned
        young_partition_count; /* the first ones; with split memory the last is for old regions */
    int bind_errno;            /* why the kernel refused a partition's policy, or 0 */
    uint64_t *free_bits;
    uint32_t regions_by_kind[REGION_KINDS];
    uint64_t expanded_bytes; /* both since the last pause began */
    uint64_t expand_ns;

    struct pointer_list young_regions; /* in order of allocation */
    struct region *eden;               /* where the mutator allocates, or NULL */
    struct region *old;                /* where old objects go next, or NULL */
    uint32_t eden_count;
    unsigned next_partition;

    uint8_t *cards;
    uint32_t *block_offsets;
    uint32_t card_buffer_capacity;
    struct card_log dirty_cards; /* waiting for refinement or the next pause */

    enum marking_phase marking_phase;
    uint64_t *mark_bits;            /* one for each word */
    struct pointer_list satb_queue; /* overwritten references, for marking to follow */

    struct root_set roots;
    struct root_set weak_roots;
    struct root_set cleared_references; /* weak references that pauses have cleared and enqueued */
    struct pointer_list code_blobs;
    bool lost_metadata; /* a side table ran out of memory: no pause is safe any more */
};

/* False once any of its tables has run out of memory. */
static inline bool heap_is_intact(const struct heap *heap)
{
    return !heap->lost_metadata && !heap->dirty_cards.lost_cards && !heap->young_regions.lost_items;
}

enum heap_memory {
    HEAP_MEMORY_LOCAL,      /* a partition on each node that has workers */
    HEAP_MEMORY_INTERLEAVE, /* one partition over all nodes */
    HEAP_MEMORY_BIND,       /* one partition on `node` */
};

struct heap_config {
    size_t bytes;
    size_t initial_bytes; /* the rest gets its pages when first needed; 0 for all */
    size_t region_bytes;
    bool huge_pages;
    enum heap_memory memory;
    int node;
    size_t old_bytes; /* split memory: this much of `bytes` is for old regions, on `old_node` */
    int old_node;
    uint32_t card_buffer_capacity; /* 0 for G1's 256 */
};

/* The pool tells where the workers are, and touches the pages. */
struct heap *heap_create(const struct heap_config *config, struct pool *pool,
                         struct evac_error *error);
void heap_destroy(struct heap *heap);

/* Empties the heap and shrinks it to its initial size. Classes stay. */
void heap_reset(struct heap *heap);

/* Ends a marking cycle, at whatever stage. */
void heap_forget_marks(struct heap *heap);

/* Returns the class's index, or 0 when out of memory. */
uint32_t heap_define_class(struct heap *heap, uint32_t slots, uint32_t payload_bytes);

static inline bool view_contains(const struct heap_view *view, const void *address)
{
    return (uintptr_t)address - (uintptr_t)view->base < view->bytes;
}

static inline size_t view_region_index(const struct heap_view *view, const void *address)
{
    return ((uintptr_t)address - (uintptr_t)view->base) >> view->region_shift;
}

static inline struct region_summary *view_summary(const struct heap_view *view, const void *address)
{
    return &view->summaries[view_region_index(view, address)];
}

static inline bool view_same_region(const struct heap_view *view, const void *a, const void *b)
{
    return ((uintptr_t)a ^ (uintptr_t)b) >> view->region_shift == 0;
}

static inline const struct object_class *class_of(const struct heap_view *view,
                                                  const struct object *object)
{
    return &view->classes[object->class_index];
}

static inline size_t object_bytes(const struct heap_view *view, const struct object *object)
{
    return class_bytes(class_of(view, object), object->length);
}

static inline size_t object_slots(const struct heap_view *view, const struct object *object)
{
    return class_slots(class_of(view, object), object->length);
}

static inline void *object_payload(const struct heap_view *view, struct object *object)
{
    return &object->slots[object_slots(view, object)];
}

static inline struct region *region_of(const struct heap *heap, const void *address)
{
    return &heap->regions[view_region_index(&heap->view, address)];
}

static inline struct region_summary *summary_of(const struct heap *heap,
                                                const struct region *region)
{
    return &heap->view.summaries[region - heap->regions];
}

/* Relaxed, with no partner: `top` only divides space. Objects are published by other means. */
static inline char *region_top(const struct region *region)
{
    return atomic_load_explicit(&region->top, memory_order_relaxed);
}

static inline void region_set_top(struct region *region, char *top)
{
    atomic_store_explicit(&region->top, top, memory_order_relaxed);
}

static inline size_t region_used_bytes(const struct region *region)
{
    return (size_t)(region_top(region) - region->bottom);
}

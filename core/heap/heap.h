/*
 * The heap: one mapping, divided into regions of equal size.
 *
 * Invariants between pauses, which the verifier checks:
 *  - a region in use is walkable: it holds whole objects from `bottom` to `top`, with no gap;
 *  - every reference, even in a dead object, is null or points to an object (for the exception, see
 *    is_known_dead() in marks.h);
 *  - a reference from an old or humongous region into a different, tracked region is on a card that
 *    is not clean, or its card is in the target's remembered set (see cards.h).
 * Every pause evacuates all young regions, so references out of them need not be remembered.
 */
#pragma once

#include "heap/card_log.h"
#include "heap/object.h"
#include "heap/remembered_set.h"
#include "platform/pointer_list.h"
#include "platform/pool.h"

/* The least is far below G1's, so that tests can have many regions in a small heap. */
#define MIN_REGION_BYTES (64 * KIB)
#define MAX_REGION_BYTES (512 * MIB)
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
    char *top_at_mark_start; /* TAMS (see marks.h); `bottom` outside a marking cycle */
    size_t marked_bytes;
    uint32_t allocated_objects; /* counted as the mutator allocates, for the policy's predictions */
    uint32_t allocated_slots;
    uint32_t pin_count;            /* see region_pin() */
    _Atomic uint32_t failed_bytes; /* that stayed in it, when evacuation last failed here */
    _Atomic uint32_t filler_bytes; /* that the running pause has made, if `is_destination` */
    /* In the collection set: the summary's `index` and `partition`, where HotSpot keeps them. */
    uint32_t young_index;
    uint8_t partition;
    bool is_destination; /* the running pause copies into it */
    enum region_kind kind;
    bool is_retained; /* see region_retain() */
    atomic_bool evacuation_failed;
    atomic_bool is_flagged;   /* in a pause: the engine's own flag, which it must clear again */
    atomic_bool reached;      /* in a pause: this eager-reclaim candidate is referenced */
    struct object *humongous; /* the humongous object that covers the region, or NULL */
    struct remembered_set remembered;
    struct pointer_list code_roots; /* each struct code_blob that refers into the region */
};

/* What the running pause does with a region. */
enum region_role {
    ROLE_NONE,
    ROLE_EVACUATED,         /* in the collection set */
    ROLE_OPTIONAL,          /* may join it in a later increment */
    ROLE_RECLAIM_CANDIDATE, /* humongous; eagerly reclaimed unless a reference is found */
};

/*
 * What the copy loop needs to know about a region: G1's region attributes. They have a dense table
 * of their own, so that they stay in the cache.
 */
struct region_summary {
    uint8_t role;
    bool young;
    bool tracked; /* it has a remembered set, which refinement keeps up to date */
    uint8_t partition;
    uint32_t index; /* if evacuated, into surviving_bytes[]; if optional, among the optional */
};

/* A contiguous range of regions with one memory policy: typically, one NUMA node's share. */
struct partition {
    uint32_t first_region;
    uint32_t end_region;
    uint32_t initial_end;   /* regions from here on start uncommitted, that is, without pages */
    uint32_t committed_end; /* regions from here on are still uncommitted */
    uint32_t free_regions;
    int node; /* NO_NODE if interleaved */
    struct region
        *retained_old; /* the next pause promotes into it; after a spill, on another node */
};

/* A growable array of root slots, outside the heap. A root is identified by its index. */
struct root_set {
    struct layout layout; /* roots are encoded like the heap's slots, so engines need one kind */
    struct slot *slots;
    size_t count;
    size_t capacity;
};

/* The heap's fields that the copy loop reads, few enough to keep in registers. */
struct heap_view {
    char *base;
    size_t bytes;
    unsigned region_shift;
    struct layout layout;
    struct region_summary *summaries;
    struct object_class *classes;
};

enum marking_phase {
    MARKING_IDLE,
    MARKING_TRACES, /* from concurrent start to remark: the SATB barrier is on */
    MARKING_SCRUBS, /* from remark to cleanup: old regions' remembered sets are being rebuilt */
};

struct heap {
    struct heap_view view;
    size_t region_bytes;
    uint32_t region_count;
    uint32_t class_count;
    uint32_t class_capacity;
    struct region *regions;

    struct partition partitions[MAX_PARTITIONS];
    unsigned partition_count;
    unsigned young_partition_count; /* these come first; split memory adds one, for old regions */
    int bind_errno;                 /* why the kernel refused a partition's policy, or 0 */
    uint64_t *free_bits;            /* a bit for each region, set if it is free */
    uint32_t regions_by_kind[REGION_KINDS];
    uint32_t pinned_regions;
    uint64_t expanded_bytes; /* committed since the last pause began */
    uint64_t expand_ns;      /* the time that took */

    struct pointer_list young_regions; /* in order of allocation */
    struct region *eden;               /* where the mutator allocates, or NULL */
    struct region *old;                /* where old objects go next, or NULL */
    uint32_t eden_count;
    unsigned next_partition; /* for taking regions round-robin */

    uint8_t *cards;            /* the card table that the mutator marks and a pause scans */
    uint8_t *refinement_cards; /* the second table, or NULL if there is only one */
    bool is_sweeping;          /* a round of refinement is under way in the second table */
    size_t next_card_to_sweep;
    uint32_t *block_offsets;
    uint32_t card_buffer_capacity;
    struct card_log dirty_cards; /* with one table: waiting for refinement or the next pause */
    bool shares_young_card_set;
    struct remembered_set young_card_set; /* if so, it stands for every young region's own */

    enum marking_phase marking_phase;
    uint64_t *mark_bits;            /* the mark bitmap: a bit for each heap word */
    struct pointer_list satb_queue; /* overwritten references, which marking must still trace */

    struct root_set roots;
    struct root_set weak_roots;
    struct root_set cleared_references; /* weak references that pauses have cleared and enqueued */
    struct pointer_list code_blobs;
    bool lost_metadata; /* a side table ran out of memory, so no further pause is safe */
};

/* False if a side table has ever dropped an entry because memory ran out. */
static inline bool heap_is_intact(const struct heap *heap)
{
    return !heap->lost_metadata && !heap->dirty_cards.lost_cards && !heap->young_regions.lost_items;
}

enum heap_memory {
    HEAP_MEMORY_LOCAL,      /* a partition on each node that has workers */
    HEAP_MEMORY_INTERLEAVE, /* one partition over all nodes that have CPUs */
    HEAP_MEMORY_BIND,       /* one partition on `node` */
};

struct heap_config {
    size_t bytes;
    size_t initial_bytes; /* committed at first, the rest on demand; 0 commits all */
    size_t region_bytes;
    enum layout_kind layout;
    bool huge_pages;
    enum heap_memory memory;
    int node;
    size_t old_bytes; /* split memory: this much of `bytes` is for old regions, on `old_node` */
    int old_node;
    uint32_t card_buffer_capacity; /* G1UpdateBufferSize; 0 for its default, 256 */
    bool two_card_tables;          /* JEP 522 */
    bool shares_young_card_set;    /* JDK-8336086; two card tables need no such set */
};

/* Checks the sizes against the limits, as heap_create() does first. */
bool heap_check_config(const struct heap_config *config, struct evac_error *error);

/* The pool's nodes decide the partitions, and its workers pre-touch the pages. */
struct heap *heap_create(const struct heap_config *config, struct pool *pool,
                         struct evac_error *error);
void heap_destroy(struct heap *heap);

/* Empties the heap and shrinks it to its initial size. Classes stay. */
void heap_reset(struct heap *heap);

/* Ends a marking cycle at any stage: clears the bitmap and resets every region's TAMS. */
void heap_forget_marks(struct heap *heap);

/* Checks that a header can tell so many classes apart, the built-in ones included. */
bool check_class_count(enum layout_kind layout, size_t classes, struct evac_error *error);

/*
 * A class of instances, sized as instance_bytes(). Returns its index, or 0 if an instance would
 * take 4 GiB, memory has run out or check_class_count() refuses.
 */
uint32_t heap_define_instance_class(struct heap *heap, uint32_t slots, uint32_t primitive_bytes);

/* The view for a function under SPECIALISE(): a local copy, in which the layout is a constant. */
static ALWAYS_INLINE struct heap_view specialised_view(struct layout layout,
                                                       const struct heap *heap)
{
    struct heap_view view = heap->view;
    view.layout = layout;
    return view;
}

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

/*
 * From here to object_payload(), each function reads the object's class. So no worker may be
 * forwarding the object: see class_index_with().
 */
static inline const struct object_class *class_of(const struct heap_view *view,
                                                  const struct object *object)
{
    return &view->classes[object_class_index(view->layout, object)];
}

static inline bool is_filler(const struct heap_view *view, const struct object *object)
{
    return is_filler_class(view->layout, object_class_index(view->layout, object));
}

static inline size_t object_bytes(const struct heap_view *view, const struct object *object)
{
    const struct object_class *class = class_of(view, object);
    return class_bytes(class, object_length(view->layout, class, object));
}

static inline size_t object_slots(const struct heap_view *view, const struct object *object)
{
    const struct object_class *class = class_of(view, object);
    return class_slots(class, object_length(view->layout, class, object));
}

static inline struct slot *slot_of_object(const struct heap_view *view, const struct object *object,
                                          size_t index)
{
    return object_slot(view->layout, class_of(view, object), object, index);
}

static inline struct object *load_reference(const struct heap_view *view,
                                            const struct object *holder, size_t index)
{
    return slot_load(view->layout, slot_of_object(view, holder, index));
}

/* What follows the slots. With 4-byte references it need not be aligned to a word. */
static inline void *object_payload(const struct heap_view *view, struct object *object)
{
    return slot_of_object(view, object, object_slots(view, object));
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

/*
 * This load and the store below are relaxed, with no partner: `top` only reserves space, and does
 * not publish the objects in it.
 */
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

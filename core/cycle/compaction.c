/*
 * Sliding mark-compact (Lisp 2): compute new addresses, adjust references, then move the objects.
 */
#include "cycle/compaction.h"

#include "heap/cards.h"
#include "heap/preserved_marks.h"
#include "heap/regions.h"
#include "heap/roots.h"

#include <stdlib.h>
#include <string.h>

struct compaction {
    struct heap *heap;
    bool fills_free_regions;
    size_t count;
    struct {
        struct region *region;
        char *new_top;
        char *end;
    } * order;      /* the regions to compact; objects slide towards the first */
    size_t filling; /* the entry of `order` that receives the next object */
    struct pointer_list preserved;
};

/*
 * Objects are still sized and scanned after they are forwarded, so the mark keeps its class bits,
 * as in HotSpot's FullGCForwarding. Bits 2-41 take the destination, in words from the heap's start.
 */
enum { DESTINATION_SHIFT = 2 };
_Static_assert(MAX_HEAP_BYTES / WORD_BYTES <= UINT64_C(1) << (MARK_CLASS_SHIFT - DESTINATION_SHIFT),
               "a destination must fit below the class bits");

static void set_destination(const struct heap_view *view, struct object *object,
                            struct object *place)
{
    uint64_t words = (uint64_t)((char *)place - view->base) / WORD_BYTES;
    object_set_mark(object, (object_mark(object) & MARK_CLASS_MASK) | words << DESTINATION_SHIFT |
                                MARK_FORWARDED);
}

/* A humongous object, or one in a pinned region, is not forwarded and stays where it is. */
static struct object *destination_of(const struct heap_view *view, struct object *object)
{
    uint64_t mark = object_mark(object);
    if ((mark & MARK_STATE_MASK) != MARK_FORWARDED)
        return object;
    return (void *)(view->base + ((mark & ~MARK_CLASS_MASK) >> DESTINATION_SHIFT) * WORD_BYTES);
}

typedef void object_visitor(const struct heap_view *view, struct compaction *compaction,
                            struct object *object, size_t bytes);

static ALWAYS_INLINE void visit_marked(struct layout layout, struct compaction *compaction,
                                       const struct region *region, object_visitor *visit)
{
    const struct heap *heap = compaction->heap;
    const struct heap_view view = specialised_view(layout, heap);
    const char *end = region->top_at_mark_start;
    for (char *at = next_marked(heap, region->bottom, end); at < end;) {
        size_t bytes = object_bytes(&view, (void *)at);
        visit(&view, compaction, (void *)at, bytes);
        at = next_marked(heap, at + min_size(bytes, (size_t)(end - at)), end);
    }
}

/* Orders the regions. With split memory the old partition is first, to empty the young one. */
static void list_regions(struct compaction *compaction)
{
    struct heap *heap = compaction->heap;
    size_t first = heap->partitions[heap->young_partition_count - 1].end_region;
    for (size_t i = 0; heap_is_split(heap) && i < first; i++)
        if (heap->regions[i].kind != REGION_FREE)
            region_take(heap, REGION_OLD, 0); /* those that stay empty are freed again */
    while (compaction->fills_free_regions && region_take(heap, REGION_OLD, 0))
        continue;
    for (size_t i = 0; i < heap->region_count; i++) {
        struct region *region = &heap->regions[(first + i) % heap->region_count];
        if (region->kind == REGION_FREE || region->humongous || region->pin_count > 0)
            continue;
        compaction->order[compaction->count].region = region;
        compaction->order[compaction->count].end = region->bottom + heap->region_bytes;
        compaction->order[compaction->count++].new_top = region->bottom;
    }
}

static ALWAYS_INLINE void choose_place(const struct heap_view *view, struct compaction *compaction,
                                       struct object *object, size_t bytes)
{
    size_t *to = &compaction->filling;
    if (compaction->order[*to].new_top + bytes > compaction->order[*to].end)
        ++*to;
    ASSERT(*to < compaction->count);
    struct object *place = (void *)compaction->order[*to].new_top;
    compaction->order[*to].new_top += bytes;
    preserve_mark(&compaction->preserved, place, object_mark(object));
    set_destination(view, object, place);
}

static ALWAYS_INLINE void adjust_slots(const struct heap_view *view, struct slot *slots,
                                       size_t count)
{
    struct layout layout = view->layout;
    for (size_t i = 0; i < count; i++) {
        struct slot *slot = slot_at(layout, slots, i);
        struct object *target = slot_load(layout, slot);
        if (target)
            slot_store(layout, slot, destination_of(view, target));
    }
}

static ALWAYS_INLINE void adjust_object(const struct heap_view *view, struct compaction *compaction,
                                        struct object *object, size_t bytes)
{
    (void)bytes;
    (void)compaction;
    adjust_slots(view, slot_of_object(view, object, 0), object_slots(view, object));
}

static void adjust_references(struct compaction *compaction)
{
    struct heap *heap = compaction->heap;
    adjust_slots(&heap->view, heap->roots.slots, heap->roots.count);
    adjust_slots(&heap->view, heap->weak_roots.slots, heap->weak_roots.count);
    adjust_slots(&heap->view, heap->cleared_references.slots, heap->cleared_references.count);
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        struct code_blob *blob = heap->code_blobs.items[i];
        adjust_slots(&heap->view, code_slot(heap->view.layout, blob, 0), blob->slot_count);
    }
    for (size_t i = 0; i < heap->region_count; i++)
        SPECIALISE(heap->view.layout, visit_marked, compaction, &heap->regions[i], adjust_object);
}

static ALWAYS_INLINE void move_object(const struct heap_view *view, struct compaction *compaction,
                                      struct object *object, size_t bytes)
{
    struct object *place = destination_of(view, object);
    if (place != object)
        memmove(place, object, bytes);
    object_set_mark(place, (object_mark(place) & MARK_CLASS_MASK) | MARK_UNLOCKED);
    record_block(compaction->heap, place, bytes);
}

/* As in G1, nothing moves in a pinned region. It becomes old, and its dead objects fillers. */
static void sweep_pinned_region(struct heap *heap, struct region *region)
{
    region_make_old(heap, region);
    const char *top = region_top(region);
    for (char *at = region->bottom; at < top;) {
        size_t gap = (size_t)(next_marked(heap, at, top) - at);
        if (gap > 0)
            heap_fill(heap, at, gap);
        size_t bytes = object_bytes(&heap->view, (void *)at);
        record_block(heap, at, bytes);
        at += bytes;
    }
}

/* Objects have moved, so rebuild the region states, cards, remembered sets and code roots. */
static void rebuild_tables(struct compaction *compaction)
{
    struct heap *heap = compaction->heap;
    for (size_t i = 0; i < compaction->count; i++) {
        struct region *region = compaction->order[i].region;
        region_set_top(region, compaction->order[i].new_top);
        (region_used_bytes(region) > 0 ? region_make_old : region_free)(heap, region);
    }
    for (size_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].pin_count > 0 && !heap->regions[i].humongous)
            sweep_pinned_region(heap, &heap->regions[i]);
    heap->young_regions.count = heap->eden_count = 0;
    heap->eden = NULL;
    heap_close_old_regions(heap);
    heap_forget_cards(heap);
    for (size_t i = 0; i < heap->region_count; i++) {
        remembered_set_release(&heap->regions[i].remembered);
        pointer_list_release(&heap->regions[i].code_roots);
    }
    for (size_t i = 0; i < heap->code_blobs.count; i++)
        heap_register_code(heap, heap->code_blobs.items[i]);
    if (heap_count_regions(heap, REGION_HUMONGOUS) > 0)
        heap_track_regions(heap, NULL, 0);
}

static bool slide(struct compaction *compaction)
{
    struct layout layout = compaction->heap->view.layout;
    list_regions(compaction);
    for (size_t i = 0; i < compaction->count; i++)
        SPECIALISE(layout, visit_marked, compaction, compaction->order[i].region, choose_place);
    if (compaction->preserved.lost_items)
        return false;
    adjust_references(compaction);
    for (size_t i = 0; i < compaction->count; i++)
        SPECIALISE(layout, visit_marked, compaction, compaction->order[i].region, move_object);
    restore_marks(&compaction->preserved);
    rebuild_tables(compaction);
    return heap_is_intact(compaction->heap);
}

static bool compact(struct marking *marking, bool fills_free_regions)
{
    struct compaction compaction = {.heap = marking->heap,
                                    .fills_free_regions = fills_free_regions};
    compaction.order = calloc(marking->heap->region_count, sizeof *compaction.order);
    marking_end(marking);
    marking_start(marking, MARK_ALL);
    bool done = marking_finish(marking) && compaction.order;
    if (done) {
        marking_free_dead_regions(marking);
        done = slide(&compaction);
    }
    marking_end(marking);
    free(compaction.order);
    pointer_list_release(&compaction.preserved);
    return done;
}

bool compact_heap(struct marking *marking)
{
    return compact(marking, false);
}

bool compact_heap_to_bottom(struct marking *marking)
{
    return compact(marking, true);
}

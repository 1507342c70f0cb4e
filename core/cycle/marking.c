/* Incremental SATB marking, and scrubbing the dead objects that it finds. */
#include "cycle/marking.h"

#include "heap/cards.h"
#include "heap/regions.h"
#include "heap/roots.h"

static ALWAYS_INLINE void mark(const struct heap_view *view, struct marking *marking,
                               struct object *object)
{
    struct heap *heap = marking->heap;
    if (!object || !lacks_mark(heap, object))
        return;
    set_marked(heap, object);
    size_t bytes = object_bytes(view, object), slots = object_slots(view, object);
    region_of(heap, object)->marked_bytes += min_size(bytes, heap->region_bytes);
    /* Never push a primitive array: if it is humongous, a pause may reclaim it meanwhile. */
    if (slots > 0)
        pointer_list_push(&marking->stack, object);
}

static ALWAYS_INLINE void mark_targets(const struct heap_view *view, struct marking *marking,
                                       const struct slot *slots, size_t count)
{
    struct layout layout = view->layout;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(slot_load(layout, slot_at(layout, slots, i)));
    for (size_t i = count; i-- > 0;)
        mark(view, marking, slot_load(layout, slot_at(layout, slots, i)));
}

static void mark_roots(struct marking *marking, const struct slot *slots, size_t count)
{
    mark_targets(&marking->heap->view, marking, slots, count);
}

void marking_start(struct marking *marking, enum marking_scope scope)
{
    struct heap *heap = marking->heap;
    GUARANTEE(heap->marking_phase == MARKING_IDLE);
    for (size_t i = 0; i < heap->region_count; i++) {
        struct region *region = &heap->regions[i];
        bool is_root = scope == MARK_OLD && (heap->view.summaries[i].young || region->is_retained);
        region->top_at_mark_start = is_root ? region->bottom : region_top(region);
        if (is_root)
            pointer_list_push(&marking->root_regions, region);
    }
    heap->marking_phase = MARKING_TRACES;
    marking->next_to_scrub = 0;

    mark_roots(marking, heap->roots.slots, heap->roots.count);
    mark_roots(marking, heap->cleared_references.slots, heap->cleared_references.count);
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        mark_roots(marking, code_slot(heap->view.layout, blob, 0), blob->slot_count);
    }
}

/*
 * Root region scanning. A weak reference here is traced as strong, because it will have moved by
 * remark, and so cannot be listed for clearing.
 */
static size_t scan_next_root_region(struct marking *marking)
{
    const struct heap_view *view = &marking->heap->view;
    const struct region *region = pointer_list_pop(&marking->root_regions);
    for (char *at = region->bottom; at < region_top(region); at += object_bytes(view, (void *)at))
        mark_roots(marking, slot_of_object(view, (void *)at, 0), object_slots(view, (void *)at));
    return region_used_bytes(region);
}

void marking_scan_survivors(struct marking *marking)
{
    while (marking->root_regions.count > 0)
        scan_next_root_region(marking);
}

static ALWAYS_INLINE size_t scan_next_object(const struct heap_view *view, struct marking *marking)
{
    struct object *object = pointer_list_pop(&marking->stack);
    size_t bytes = object_bytes(view, object), weak = class_of(view, object)->is_weak;
    mark_targets(view, marking, slot_of_object(view, object, weak),
                 object_slots(view, object) - weak);
    if (weak)
        pointer_list_push(&marking->references, object);
    return bytes;
}

static ALWAYS_INLINE void drain_stack(struct layout layout, struct marking *marking, size_t bytes)
{
    const struct heap_view view = specialised_view(layout, marking->heap);
    for (size_t done = 0; done < bytes && marking->stack.count > 0;)
        done += scan_next_object(&view, marking);
}

bool marking_trace(struct marking *marking, size_t bytes)
{
    struct pointer_list *log = &marking->heap->satb_queue;
    while (log->count > 0)
        mark(&marking->heap->view, marking, pointer_list_pop(log));
    size_t done = 0;
    while (done < bytes && marking->root_regions.count > 0)
        done += scan_next_root_region(marking);
    if (done < bytes)
        SPECIALISE(marking->heap->view.layout, drain_stack, marking, bytes - done);
    return marking->root_regions.count == 0 && marking->stack.count == 0;
}

static bool clear_if_dead(const struct heap *heap, struct slot *slot)
{
    const struct object *target = slot_load(heap->view.layout, slot);
    bool is_dead = target && lacks_mark(heap, target);
    if (is_dead)
        slot_store(heap->view.layout, slot, NULL);
    return is_dead;
}

bool marking_finish(struct marking *marking)
{
    struct heap *heap = marking->heap;
    GUARANTEE(heap->marking_phase != MARKING_IDLE);
    marking_trace(marking, SIZE_MAX);
    heap->marking_phase = MARKING_SCRUBS;
    while (marking->references.count > 0) {
        struct object *reference = pointer_list_pop(&marking->references);
        if (clear_if_dead(heap, slot_of_object(&heap->view, reference, 0)))
            heap->lost_metadata |= !root_set_add(&heap->cleared_references, reference);
    }
    for (size_t i = 0; i < heap->weak_roots.count; i++)
        clear_if_dead(heap, root_slot(&heap->weak_roots, i));
    heap->lost_metadata |= marking->root_regions.lost_items || marking->stack.lost_items ||
                           marking->references.lost_items || heap->satb_queue.lost_items;
    return heap_is_intact(heap);
}

/* A pinned region counts as live, so that it is scrubbed and not freed. */
static bool is_all_dead(const struct heap *heap, const struct region *region)
{
    if (region->humongous)
        return lacks_mark(heap, region->humongous) &&
               region_of(heap, region->humongous)->pin_count == 0;
    return region->kind == REGION_OLD && region_live_bytes(region) == 0 && region->pin_count == 0;
}

static void fill_between_marks(struct heap *heap, const struct region *region)
{
    for (char *at = region->bottom; at < region->top_at_mark_start;) {
        char *live = next_marked(heap, at, region->top_at_mark_start);
        if (live > at)
            heap_fill(heap, at, (size_t)(live - at));
        at = live < region->top_at_mark_start ? live + object_bytes(&heap->view, (void *)live)
                                              : live;
    }
}

bool marking_scrub(struct marking *marking, size_t bytes)
{
    struct heap *heap = marking->heap;
    GUARANTEE(heap->marking_phase == MARKING_SCRUBS);
    for (size_t done = 0; done < bytes && marking->next_to_scrub < heap->region_count;) {
        struct region *region = &heap->regions[marking->next_to_scrub++];
        /* Skip a dead region, which cleanup frees whole, unless a pause may yet promote into it. */
        if ((region->kind != REGION_OLD && !region->humongous) ||
            (is_all_dead(heap, region) && !region_is_open_old(heap, region)))
            continue;
        if (!region->humongous)
            fill_between_marks(heap, region);
        heap_remember_references_from(heap, region);
        done += region_used_bytes(region);
    }
    return marking->next_to_scrub == heap->region_count;
}

/* Goes downwards, because a humongous object's mark is in its first region, which must go last. */
uint32_t marking_free_dead_regions(struct marking *marking)
{
    struct heap *heap = marking->heap;
    GUARANTEE(heap->marking_phase == MARKING_SCRUBS);
    uint32_t freed = 0;
    for (size_t i = heap->region_count; i-- > 0;) {
        struct region *region = &heap->regions[i];
        if (!is_all_dead(heap, region))
            continue;
        region_close_old(heap, region);
        heap_clean_cards(heap, region);
        region_free(heap, region);
        freed++;
    }
    return freed;
}

void marking_end(struct marking *marking)
{
    heap_forget_marks(marking->heap);
    pointer_list_release(&marking->root_regions);
    pointer_list_release(&marking->stack);
    pointer_list_release(&marking->references);
}

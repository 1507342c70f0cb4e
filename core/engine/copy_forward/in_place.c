/*
 * Marking in place: for objects that are not copied, either after an abort or because their region
 * was chosen to stay. They get a bit in the mark bitmap. Unlike G1, the engine does not
 * self-forward, and changes no header unless the region is then compacted.
 *
 * A walk of the bitmap must step over whole objects. If memory ran out while an overflowed region
 * was being listed, its objects still have their second mark bits (packets.c).
 */
#include "engine/copy_forward/parts.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "heap/cards.h"

#include <string.h>

/*
 * Marks an object and queues its scan. It is pinned, or no worker copies from its region now, so
 * there is no race with forwarding.
 */
void mark_in_place(struct worker *worker, struct slot *slot, struct object *object)
{
    if (worker->engine->compacts) {
        pointer_list_push(&worker->staying, slot);
        pointer_list_push(&worker->staying, object);
    }
    if (worker->state->on_failure.retains_regions && slot_needs_cards(&worker->state->view, slot))
        remember_card(worker->state, slot, false);
    if (!set_marked_shared(worker->state->heap, object))
        return;
    count_failed_object(worker->state, object);
    push_object(worker, object);
}

/*
 * The mark word of an object that will slide to `offset` in its region. As in HotSpot's full
 * collection, an offset leaves room for a compact header's class, which has no copy to go to.
 */
static uint64_t sliding_to(size_t offset, uint64_t mark)
{
    return (mark & MARK_CLASS_MASK) | offset | MARK_FORWARDED;
}

/* Where a marked object will be after the pause. */
static struct object *final_place(const struct heap *heap, struct object *object)
{
    uint64_t mark = object_mark(object);
    if (!mark_is_forwarded(mark))
        return object;
    return (void *)(region_of(heap, object)->bottom + (mark & ~(MARK_CLASS_MASK | MARK_FORWARDED)));
}

/* Forwards each marked object to its compacted address in its region. sweep_or_slide() moves it. */
void plan_compaction(struct worker *worker, struct region *region)
{
    struct thread_state *state = worker->state;
    char *place = region->bottom, *top = region_top(region);
    for (char *at = place; (at = next_marked(state->heap, at, top)) < top;) {
        struct object *object = (void *)at;
        size_t bytes = object_bytes(&state->view, object);
        uint64_t mark = object_mark(object);
        preserve_mark(&state->preserved_marks, (void *)place, mark);
        object_set_mark(object, sliding_to((size_t)(place - region->bottom), mark));
        place += bytes;
        at += bytes;
    }
    worker->compacted_bytes += (size_t)(place - region->bottom);
}

void update_staying_slots(struct worker *worker)
{
    const struct heap *heap = worker->state->heap;
    worker->state->lost_tasks |= worker->staying.lost_items;
    while (worker->staying.count >= 2 && !worker->staying.lost_items) {
        struct object *place = final_place(heap, pointer_list_pop(&worker->staying));
        slot_store(heap->view.layout, pointer_list_pop(&worker->staying), place);
    }
}

struct object *copied_or_marked_survivor(const struct heap *heap, struct object *object)
{
    return is_marked(heap, object) ? final_place(heap, object) : forwarded_survivor(object);
}

/* The engine's recover(): slides objects that have a new address, or else fills the dead gaps. */
void sweep_or_slide(struct thread_state *state, struct region *region)
{
    struct heap *heap = state->heap;
    char *end = region->bottom, *top = region_top(region);
    bool slides = false;
    for (char *at = end; (at = next_marked(heap, at, top)) < top;) {
        struct object *object = (void *)at;
        size_t bytes = object_bytes(&state->view, object);
        uint64_t mark = object_mark(object);
        clear_marked(heap, object);
        if ((slides = mark_is_forwarded(mark)))
            object = memmove(end, object, bytes);
        else if (end < at)
            heap_fill(heap, end, (size_t)(at - end));
        keep_in_place(state, object, bytes,
                      slides ? (mark & MARK_CLASS_MASK) | MARK_UNLOCKED : mark);
        end = (char *)object + bytes;
        at += bytes;
    }
    if (slides)
        region_set_top(region, end);
    else if (end < top)
        heap_fill(heap, end, (size_t)(top - end));
}

#include "heap/changed_reference.h"

#include "heap/roots.h"
#include "heap/verify.h"

#include <stdio.h>

/* Goes through the references in the order in which the digest noted their targets. */
struct search {
    const struct graph_digest *before;
    const struct graph_walk *walk;
    size_t next; /* in before->targets */
    struct reference_name *name;
};

/* What holds the slots: an object, a named set of roots or a code blob. */
struct holder {
    const struct slot *slots;
    const struct object *object;
    const char *roots;
    size_t blob;
};

static struct holder root_holder(const char *name, const struct root_set *roots)
{
    return (struct holder){roots->slots, .roots = name};
}

static struct holder object_holder(const struct heap *heap, const struct object *object)
{
    return (struct holder){slot_of_object(&heap->view, object, 0), .object = object};
}

static const struct object *target_in(const struct search *search, struct holder holder,
                                      size_t slot)
{
    struct layout layout = search->walk->heap->view.layout;
    return slot_load(layout, slot_at(layout, holder.slots, slot));
}

static void name_reference(const struct search *search, struct holder holder, size_t slot,
                           uint32_t was)
{
    const struct heap *heap = search->walk->heap;
    const struct object *target = target_in(search, holder, slot);
    char who[48], now[48] = "is null", then[64] = "was null";
    if (holder.object)
        snprintf(who, sizeof who, "the object at %#zx", heap_offset(heap, holder.object));
    else if (holder.roots)
        snprintf(who, sizeof who, "%s", holder.roots);
    else
        snprintf(who, sizeof who, "code blob %zu", holder.blob);
    if (target)
        snprintf(now, sizeof now, "refers to %#zx", heap_offset(heap, target));
    if (was == UNREACHABLE_TARGET)
        snprintf(then, sizeof then, "referred to an unreachable object");
    else if (was != 0)
        snprintf(then, sizeof then, "referred to the object then at %#zx",
                 heap_offset(heap, search->before->addresses[was - 1]));
    snprintf(search->name->text, sizeof search->name->text, "slot %zu of %s %s, but %s", slot, who,
             now, then);
}

static uint32_t next_target(struct search *search)
{
    const struct graph_digest *before = search->before;
    return search->next < before->target_count ? before->targets[search->next++] : 0;
}

static bool has_changed(struct search *search, struct holder holder, size_t first, size_t end)
{
    for (size_t slot = first; slot < end; slot++) {
        const struct object *target = target_in(search, holder, slot);
        uint32_t was = next_target(search),
                 is = target ? *graph_walk_cell(search->walk, target) : 0;
        if (is != (was == UNREACHABLE_TARGET ? 0 : was)) {
            name_reference(search, holder, slot, was);
            return true;
        }
    }
    return false;
}

static bool has_root_changed(struct search *search)
{
    const struct heap *heap = search->walk->heap;
    if (has_changed(search, root_holder("the roots", &heap->roots), 0, heap->roots.count))
        return true;
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        struct holder holder = {code_slot(heap->view.layout, blob, 0), .blob = i};
        if (has_changed(search, holder, 0, blob->slot_count))
            return true;
    }
    return has_changed(search, root_holder("the cleared references", &heap->cleared_references), 0,
                       min_size(search->before->enqueued, heap->cleared_references.count));
}

bool find_changed_strong_reference(const struct graph_digest *before, const struct graph_walk *walk,
                                   size_t holders, struct reference_name *name)
{
    const struct heap_view *view = &walk->heap->view;
    struct search search = {before, walk, 0, name};
    if (has_root_changed(&search))
        return true;
    for (size_t i = 0; i < holders; i++) {
        const struct object *object = walk->objects[i];
        if (has_changed(&search, object_holder(walk->heap, object), class_of(view, object)->is_weak,
                        object_slots(view, object)))
            return true;
    }
    return false;
}

bool find_changed_weak_reference(const struct graph_digest *before, const struct graph_walk *walk,
                                 struct reference_name *name)
{
    const struct heap *heap = walk->heap;
    struct search search = {before, walk, before->first_weak_target, name};
    if (has_changed(&search, root_holder("the weak roots", &heap->weak_roots), 0,
                    heap->weak_roots.count))
        return true;
    for (size_t i = 0; i < walk->count; i++)
        if (class_of(&heap->view, walk->objects[i])->is_weak &&
            has_changed(&search, object_holder(heap, walk->objects[i]), 0, 1))
            return true;
    return false;
}

bool find_unqueued_reference(const struct graph_digest *before, struct graph_walk *walk,
                             struct reference_name *name)
{
    const struct heap *heap = walk->heap;
    for (size_t i = before->enqueued; i < heap->cleared_references.count; i++)
        if (root_load(&heap->cleared_references, i))
            *graph_walk_cell(walk, root_load(&heap->cleared_references, i)) = 0;

    struct search search = {before, walk, before->first_weak_target + heap->weak_roots.count, name};
    for (size_t i = 0; i < walk->count; i++) {
        const struct object *object = walk->objects[i];
        uint32_t was = class_of(&heap->view, object)->is_weak ? next_target(&search) : 0;
        if (was != 0 && !load_reference(&heap->view, object, 0) &&
            *graph_walk_cell(walk, object) != 0) {
            name_reference(&search, object_holder(heap, object), 0, was);
            return true;
        }
    }
    return false;
}

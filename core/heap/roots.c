/* Adding roots and compiled code, and registering code roots with regions. */
#include "heap/roots.h"

#include <stdlib.h>

bool root_set_reserve(struct root_set *set, size_t more)
{
    if (set->count + more <= set->capacity)
        return true;
    size_t capacity = max_size(max_size(2 * set->capacity, 16), set->count + more);
    struct slot *slots = reallocarray(set->slots, capacity, slot_bytes(set->layout));
    if (!slots)
        return false;
    set->slots = slots;
    set->capacity = capacity;
    return true;
}

bool root_set_add(struct root_set *set, struct object *target)
{
    if (!root_set_reserve(set, 1))
        return false;
    root_store(set, set->count++, target);
    return true;
}

void heap_register_code_root(struct heap *heap, struct code_blob *blob, const struct object *target)
{
    struct pointer_list *blobs = &region_of(heap, target)->code_roots;
    if (blobs->count == 0 || blobs->items[blobs->count - 1] != blob)
        pointer_list_push(blobs, blob);
    heap->lost_metadata |= blobs->lost_items;
}

void heap_register_code(struct heap *heap, struct code_blob *blob)
{
    struct layout layout = heap->view.layout;
    for (uint32_t i = 0; i < blob->slot_count; i++) {
        const struct object *target = slot_load(layout, code_slot(layout, blob, i));
        if (target)
            heap_register_code_root(heap, blob, target);
    }
}

bool heap_add_code(struct heap *heap, struct object *const *targets, uint32_t count)
{
    struct pointer_list *blobs = &heap->code_blobs;
    if (blobs->count == blobs->capacity && !pointer_list_grow(blobs))
        return false;
    struct layout layout = heap->view.layout;
    struct code_blob *blob = calloc(1, sizeof *blob + count * slot_bytes(layout));
    if (!blob)
        return false;
    blobs->items[blobs->count++] = blob;
    blob->slot_count = count;
    for (uint32_t i = 0; i < count; i++)
        slot_store(layout, code_slot(layout, blob, i), targets[i]);
    heap_register_code(heap, blob);
    return !heap->lost_metadata;
}

static void root_set_release(struct root_set *set)
{
    free(set->slots);
    *set = (struct root_set){.layout = set->layout};
}

void roots_release(struct heap *heap)
{
    root_set_release(&heap->roots);
    root_set_release(&heap->weak_roots);
    root_set_release(&heap->cleared_references);
    while (heap->code_blobs.count > 0)
        free(pointer_list_pop(&heap->code_blobs));
    pointer_list_release(&heap->code_blobs);
}

/* Bump-pointer allocation for the mutator, and humongous allocation. */
#include "heap/allocate.h"

#include "heap/cards.h"
#include "heap/regions.h"

#include <string.h>

struct region *heap_take_humongous(struct heap *heap, size_t bytes)
{
    struct region *first = region_take_run(heap, divide_up(bytes, heap->region_bytes));
    if (!first)
        return NULL;
    for (size_t placed = 0; placed < bytes; placed += heap->region_bytes) {
        struct region *region = region_of(heap, first->bottom + placed);
        region->humongous = (void *)first->bottom;
        region_set_top(region, region->bottom + min_size(bytes - placed, heap->region_bytes));
    }
    return first;
}

static char *allocate_humongous(struct heap *heap, size_t bytes)
{
    struct region *first = heap_take_humongous(heap, bytes);
    return first ? first->bottom : NULL;
}

static ALWAYS_INLINE char *allocate_in(struct heap *heap, struct region **current,
                                       enum region_kind kind, size_t bytes)
{
    if (unlikely(!*current || region_used_bytes(*current) + bytes > heap->region_bytes)) {
        struct region *region = region_take(heap, kind, heap->next_partition++);
        if (!region)
            return NULL;
        *current = region;
        heap->eden_count += kind == REGION_EDEN;
    }
    char *memory = region_top(*current);
    region_set_top(*current, memory + bytes);
    if (kind == REGION_OLD)
        record_block(heap, memory, bytes);
    return memory;
}

/*
 * Where heap_allocate() stores `length`: an array's length field, or an instance's first int field.
 * If the instance has no room for one, this is past its end.
 */
static ALWAYS_INLINE size_t length_offset(struct layout layout, const struct object_class *class)
{
    bool follows_slots = layout.kind != LAYOUT_WIDE && !class_is_array(class);
    return header_bytes(layout) + (follows_slots ? class->fixed_slots * slot_bytes(layout) : 0);
}

static ALWAYS_INLINE struct object *allocate(struct layout layout, struct heap *heap,
                                             struct region **current, enum region_kind kind,
                                             uint32_t class_index, uint32_t length)
{
    const struct object_class *class = &heap->view.classes[class_index];
    size_t bytes = class_bytes(class, length);
    char *memory = is_humongous_size(heap, bytes) ? allocate_humongous(heap, bytes)
                                                  : allocate_in(heap, current, kind, bytes);
    if (!memory)
        return NULL;
    struct region *region = region_of(heap, memory);
    region->allocated_objects++;
    region->allocated_slots += (uint32_t)class_slots(class, length);
    memset(memory + WORD_BYTES, 0, bytes - WORD_BYTES);
    size_t offset = length_offset(layout, class);
    if (offset < bytes)
        memcpy(memory + offset, &length, sizeof length);
    return object_init(layout, memory, class_index);
}

struct object *heap_allocate(struct heap *heap, uint32_t class_index, uint32_t length)
{
    return SPECIALISE(heap->view.layout, allocate, heap, &heap->eden, REGION_EDEN, class_index,
                      length);
}

void heap_steer_eden(struct heap *heap, unsigned partition, size_t bytes)
{
    if (heap->eden && summary_of(heap, heap->eden)->partition == partition &&
        region_used_bytes(heap->eden) + bytes <= heap->region_bytes)
        return;
    heap->next_partition = partition;
    heap->eden = NULL;
}

struct object *heap_allocate_old(struct heap *heap, uint32_t class_index, uint32_t length)
{
    return SPECIALISE(heap->view.layout, allocate, heap, &heap->old, REGION_OLD, class_index,
                      length);
}

size_t heap_eden_bytes(const struct heap *heap)
{
    if (!heap->eden)
        return 0;
    return (heap->eden_count - 1) * heap->region_bytes + region_used_bytes(heap->eden);
}

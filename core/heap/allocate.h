/*
 * The mutator's allocation. Objects come zeroed; NULL means that the heap is full. Nothing here
 * starts a pause. `length` is an array's length, or the value of an instance's int field.
 */
#pragma once

#include "heap/heap.h"

/* In eden, whose regions come from each partition in turn; or humongous, if over half a region. */
struct object *heap_allocate(struct heap *heap, uint32_t class_index, uint32_t length);

/* As if promoted long ago. */
struct object *heap_allocate_old(struct heap *heap, uint32_t class_index, uint32_t length);

/* Eden's regions, less the free end of the newest. */
size_t heap_eden_bytes(const struct heap *heap);

static inline bool is_humongous_size(const struct heap *heap, size_t bytes)
{
    return bytes > heap->region_bytes / 2;
}

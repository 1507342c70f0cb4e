/*
 * The mutator's allocation. Objects are zeroed. NULL means that the heap is full: nothing here
 * starts a pause. `length` is an array's length. An instance keeps it in its first four bytes that
 * are neither header nor slot, if it has any: that lets the verifier tell equal objects apart.
 */
#pragma once

#include "heap/heap.h"

/*
 * Allocates in eden, whose regions come from the partitions round-robin. An object of over half a
 * region is humongous instead.
 */
struct object *heap_allocate(struct heap *heap, uint32_t class_index, uint32_t length);

/*
 * Makes the next object in eden, of at most `bytes`, lie in this young partition if that has room.
 * Where eden's current region is in another, the rest of that region stays empty.
 */
void heap_steer_eden(struct heap *heap, unsigned partition, size_t bytes);

/* Allocates directly in an old region, as if the object had been promoted long ago. */
struct object *heap_allocate_old(struct heap *heap, uint32_t class_index, uint32_t length);

/* Takes the regions for a humongous object that the caller writes. Returns the first, or NULL. */
struct region *heap_take_humongous(struct heap *heap, size_t bytes);

/* Eden's size: all its regions, less the free space in the current one. */
size_t heap_eden_bytes(const struct heap *heap);

static inline bool is_humongous_in(size_t region_bytes, size_t bytes)
{
    return bytes > region_bytes / 2;
}

static inline bool is_humongous_size(const struct heap *heap, size_t bytes)
{
    return is_humongous_in(heap->region_bytes, bytes);
}

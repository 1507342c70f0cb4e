/* The heap's invariants, checked. pause/verifier.h checks a whole pause, and starts with this. */
#pragma once

#include "heap/heap.h"

/* Checks the invariants at the top of heap.h, trusting nothing in the heap. */
bool heap_verify_structure(const struct heap *heap, struct evac_error *error);

/* Messages give an address as its offset in the heap, which is the same in every process. */
static inline size_t heap_offset(const struct heap *heap, const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap->view.base;
}

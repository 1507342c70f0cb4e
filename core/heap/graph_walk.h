/*
 * The verifier's breadth-first walk of the object graph. It numbers objects from 1 in the order in
 * which it meets them, so two heaps that hold the same graph give each object the same number.
 */
#pragma once

#include "heap/heap.h"

struct graph_walk {
    const struct heap *heap;
    uint32_t *numbers;             /* by address; no two objects start within min_object_bytes() */
    const struct object **objects; /* the queue: object number N is at N - 1 */
    size_t count;
    size_t capacity;
};

/* Close it even if this fails. */
bool graph_walk_open(struct graph_walk *walk, const struct heap *heap, struct evac_error *error);
void graph_walk_close(struct graph_walk *walk);

/* Frees `numbers`, the larger table. Only `objects` may be used afterwards. */
void graph_walk_finish(struct graph_walk *walk);

/* Zeroed and sized for the worst case; only the pages that get used cost anything. */
void *map_sparse_table(size_t bytes);

/* Holds 0 until the walk meets the object. */
static inline uint32_t *graph_walk_cell(const struct graph_walk *walk, const struct object *object)
{
    size_t offset = (size_t)((const char *)object - walk->heap->view.base);
    return &walk->numbers[offset >> __builtin_ctzl(min_object_bytes(walk->heap->view.layout))];
}

/* Returns the object's number, and queues the object if it had none. */
static inline uint32_t graph_walk_visit(struct graph_walk *walk, const struct object *object)
{
    uint32_t *cell = graph_walk_cell(walk, object);
    if (*cell == 0) {
        /* Past four billion objects the numbers repeat, which only weakens the digest. */
        *cell = (uint32_t)(walk->count % UINT32_MAX + 1);
        walk->objects[walk->count++] = object;
    }
    return *cell;
}

/*
 * Continues a walk from the roots with the floating garbage: unreachable objects that a pause keeps
 * because it takes every slot outside the collection set for a strong root, live or not.
 * In region `i`, the objects below `boundaries[i]` are outside the collection set.
 */
void graph_walk_add_floating(struct graph_walk *walk, char *const *boundaries);

/* For a message: "the object at 0x2040 (in slot 1 of the object at 0x2000)". Slow. */
struct object_name {
    char text[96];
};
struct object_name graph_walk_name(const struct graph_walk *walk, size_t position);

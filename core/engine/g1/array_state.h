/*
 * The progress of a long array's scan, kept outside the array (JDK-8337709).
 *
 * Invariant: `references` counts the array's tasks that are queued or still use the state. Whoever
 * drops the last one keeps the state for reuse, even if another worker allocated it.
 */
#pragma once

#include "heap/object.h"

struct array_state {
    struct object *copy;
    uint32_t length;
    atomic_uint next_index;
    atomic_uint references;
    struct array_state *next_free;
};

/* One worker's states: a free list, and an arena that grows in blocks. A zeroed one is empty. */
struct array_state_arena {
    struct array_state *free_list;
    struct array_state_block *first;
    struct array_state_block *current; /* NULL until the pause's first allocation */
    size_t used;                       /* states of `current` */
    size_t bytes;
};

/* A state with one reference. NULL when out of memory. */
struct array_state *array_state_create(struct array_state_arena *arena, struct object *copy,
                                       uint32_t length, uint32_t next_index);

/* Drops one reference. */
void array_state_drop(struct array_state_arena *arena, struct array_state *state);

/* Takes all states back. Every worker must do so between pauses, as states change hands. */
void array_state_arena_reset(struct array_state_arena *arena);

void array_state_arena_release(struct array_state_arena *arena);

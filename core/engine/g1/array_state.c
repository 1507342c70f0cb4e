/* Allocating and recycling array states. */
#include "engine/g1/array_state.h"

#include "platform/assertions.h"

#include <stdlib.h>

enum { STATES_PER_BLOCK = 64 };

struct array_state_block {
    struct array_state_block *next;
    struct array_state states[STATES_PER_BLOCK];
};

static struct array_state *allocate(struct array_state_arena *arena)
{
    struct array_state *state = arena->free_list;
    if (state) {
        arena->free_list = state->next_free;
        return state;
    }
    if (!arena->current || arena->used == STATES_PER_BLOCK) {
        struct array_state_block **next = arena->current ? &arena->current->next : &arena->first;
        if (!*next) {
            if (!(*next = calloc(1, sizeof **next)))
                return NULL;
            arena->bytes += sizeof **next;
        }
        arena->current = *next;
        arena->used = 0;
    }
    return &arena->current->states[arena->used++];
}

struct array_state *array_state_create(struct array_state_arena *arena, struct object *copy,
                                       uint32_t length, uint32_t next_index)
{
    struct array_state *state = allocate(arena);
    if (!state)
        return NULL;
    /* Not atomic: the state is ours alone until the release in the push of its first task. */
    state->copy = copy;
    state->length = length;
    atomic_init(&state->next_index, next_index);
    atomic_init(&state->references, 1);
    return state;
}

void array_state_drop(struct array_state_arena *arena, struct array_state *state)
{
    /* Acquire and release, with the other drops: all have finished reading before one reuses it. */
    unsigned before = atomic_fetch_sub_explicit(&state->references, 1, memory_order_acq_rel);
    ASSERT(before > 0);
    if (before == 1) {
        state->next_free = arena->free_list;
        arena->free_list = state;
    }
}

void array_state_arena_reset(struct array_state_arena *arena)
{
    arena->free_list = NULL;
    arena->current = NULL;
}

void array_state_arena_release(struct array_state_arena *arena)
{
    for (struct array_state_block *block = arena->first, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

/* Creating and clearing a worker's per-thread state. */
#include "engine/thread_state.h"

#include <stdlib.h>
#include <string.h>

static size_t state_bytes(size_t counter_capacity)
{
    return sizeof(struct thread_state) + counter_capacity * sizeof(uint64_t);
}

struct thread_state *thread_state_create(const struct pool *pool, unsigned worker,
                                         size_t counter_capacity)
{
    struct thread_state *state = pool_map_local(pool, worker, state_bytes(counter_capacity));
    if (state) {
        state->worker = worker;
        state->counter_capacity = counter_capacity;
    }
    return state;
}

void thread_state_destroy(struct thread_state *state)
{
    if (!state)
        return;
    free(state->optional_slots);
    card_log_release(&state->logged_cards);
    pointer_list_release(&state->discovered);
    pointer_list_release(&state->scanned_code);
    pointer_list_release(&state->preserved_marks);
    memory_unmap(state, state_bytes(state->counter_capacity));
}

struct extent thread_state_memory(const struct thread_state *state)
{
    return (struct extent){(char *)state, state_bytes(state->counter_capacity)};
}

void thread_state_clear(struct thread_state *state, size_t counter_count)
{
    memset(state->surviving_bytes, 0, counter_count * sizeof state->surviving_bytes[0]);
    memset(state->age_bytes, 0, sizeof state->age_bytes);
    memset(state->engine_counters, 0, sizeof state->engine_counters);
    memset(state->labs.stats, 0, sizeof state->labs.stats);
    state->work = (struct work_stats){0};
    state->copied_objects = state->scanned_slots = 0;
    state->failed_objects = state->failed_bytes = state->pinned_objects = 0;
    state->trim_ns = 0;
    state->last_logged_card = NO_CARD;
    state->marked_dirty_cards = state->marked_to_young_cards = 0;
}

bool thread_state_is_intact(const struct thread_state *state)
{
    return !state->lost_tasks && !state->discovered.lost_items && !state->scanned_code.lost_items &&
           !state->preserved_marks.lost_items;
}

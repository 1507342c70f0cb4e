/* The serial and the parallel merge of per-thread states. */
#include "pause/merge.h"

#include <stdlib.h>
#include <string.h>

/*
 * The parallel merge's unit is a page of counters. Smaller slices lose more to atomics and false
 * sharing than they gain.
 */
enum { SLICE_COUNTERS = 512 };

bool merge_init(struct merge *merge, struct thread_state *const *states, size_t state_count,
                size_t counter_capacity, unsigned partition_count)
{
    *merge = (struct merge){
        .states = states,
        .state_count = state_count,
        .layout.partition_count = partition_count,
        .surviving_bytes = memory_allocate_aligned(counter_capacity * sizeof(uint64_t)),
        .copied_by_partition =
            calloc(state_count * partition_count, sizeof *merge->copied_by_partition),
    };
    return merge->surviving_bytes && merge->copied_by_partition;
}

void merge_release(struct merge *merge)
{
    free(merge->surviving_bytes);
    free(merge->copied_by_partition);
    card_log_release(&merge->logged_cards);
}

static void clear_totals(struct merge *merge)
{
    for (size_t i = 0; i < merge->state_count * merge->layout.partition_count; i++)
        atomic_init(&merge->copied_by_partition[i], 0);
    memset(merge->age_bytes, 0, sizeof merge->age_bytes);
    memset(merge->labs, 0, sizeof merge->labs);
    memset(merge->engine_counters, 0, sizeof merge->engine_counters);
}

static void add_lab_stats(struct lab_stats *total, const struct lab_stats *part)
{
    total->allocated_bytes += part->allocated_bytes;
    total->direct_bytes += part->direct_bytes;
    total->wasted_bytes += part->wasted_bytes;
    total->unused_bytes += part->unused_bytes;
    total->undo_waste_bytes += part->undo_waste_bytes;
    total->refills += part->refills;
    total->direct_allocations += part->direct_allocations;
}

/* Merges everything whose size does not depend on the number of regions. */
static void add_fixed_part(struct merge *merge, struct thread_state *state)
{
    card_log_splice(&merge->logged_cards, &state->logged_cards);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        add_lab_stats(&merge->labs[space], &state->labs.stats[space]);
    for (size_t age = 0; age <= MAX_AGE; age++)
        merge->age_bytes[age] += state->age_bytes[age];
    for (size_t i = 0; i < SUMMED_COUNTERS; i++)
        merge->engine_counters[i] += state->engine_counters[i];
}

/* Adds `counts` to `totals`, element by element, and returns the sum of `counts`. */
static uint64_t add_run(uint64_t *restrict totals, const uint64_t *restrict counts, size_t length)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        totals[i] += counts[i];
        sum += counts[i];
    }
    return sum;
}

static void add_counters(struct merge *merge, size_t state, size_t first, size_t end)
{
    const struct counter_layout *layout = &merge->layout;
    for (unsigned partition = 0; partition < layout->partition_count; partition++) {
        size_t from = max_size(first, layout->partition_start[partition]);
        size_t to = min_size(end, layout->partition_start[partition + 1]);
        if (from >= to)
            continue;
        uint64_t copied = add_run(&merge->surviving_bytes[from],
                                  &merge->states[state]->surviving_bytes[from], to - from);
        /* Relaxed, with merged_copied_bytes(), which reads it only after the merge. */
        atomic_fetch_add_explicit(
            &merge->copied_by_partition[state * layout->partition_count + partition], copied,
            memory_order_relaxed);
    }
}

void merge_serially(struct merge *merge)
{
    size_t counters = layout_counters(&merge->layout);
    clear_totals(merge);
    memset(merge->surviving_bytes, 0, counters * sizeof *merge->surviving_bytes);
    for (size_t state = 0; state < merge->state_count; state++) {
        add_fixed_part(merge, merge->states[state]);
        add_counters(merge, state, 0, counters);
    }
}

struct parallel_job {
    struct merge *merge;
    const struct pool *pool;
};

static void merge_slice(void *context, unsigned worker)
{
    const struct parallel_job *job = context;
    struct merge *merge = job->merge;
    size_t counters = layout_counters(&merge->layout), slices = divide_up(counters, SLICE_COUNTERS);
    size_t first = pool_share_start(job->pool, worker, slices) * SLICE_COUNTERS;
    size_t end =
        min_size(pool_share_start(job->pool, worker + 1, slices) * SLICE_COUNTERS, counters);

    if (worker == 0) /* no other worker has fewer slices */
        for (size_t state = 0; state < merge->state_count; state++)
            add_fixed_part(merge, merge->states[state]);
    if (first >= end)
        return;
    memset(&merge->surviving_bytes[first], 0, (end - first) * sizeof *merge->surviving_bytes);
    /* Workers start at different states, to avoid contention on `copied_by_partition`. */
    size_t start = pool_share_start(job->pool, worker, merge->state_count);
    for (size_t i = 0; i < merge->state_count; i++)
        add_counters(merge, (start + i) % merge->state_count, first, end);
}

void merge_in_parallel(struct merge *merge, struct pool *pool)
{
    clear_totals(merge);
    pool_run(pool, merge_slice, &(struct parallel_job){merge, pool});
}

uint64_t merged_copied_bytes(const struct merge *merge, size_t state, unsigned partition)
{
    /* Relaxed, with add_counters(): the merge has ended, which published the sums. */
    return atomic_load_explicit(
        &merge->copied_by_partition[state * merge->layout.partition_count + partition],
        memory_order_relaxed);
}

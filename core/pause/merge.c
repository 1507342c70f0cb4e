/* The serial and the parallel merge of per-thread states. */
#include "pause/merge.h"

#include <stdlib.h>
#include <string.h>

/*
 * The parallel merge's unit is a page of counters. Smaller slices lose more to atomics and false
 * sharing than they gain.
 */
enum { SLICE_COUNTERS = 512 };

/*
 * One worker's partial sum, for a tile (merge.h) outside the first row. Columns are cut into rows
 * only when each is a single slice, so one slice of counters is enough.
 */
struct partial_merge {
    CACHE_ALIGNED uint64_t surviving_bytes[SLICE_COUNTERS];
    struct state_sums sums;
    /* Odd while only one of this sum and the one that it is added to is ready. */
    atomic_uint arrivals;
};

bool merge_init(struct merge *merge, struct thread_state *const *states, size_t state_count,
                size_t counter_capacity, unsigned partition_count, unsigned most_workers)
{
    *merge = (struct merge){
        .states = states,
        .state_count = state_count,
        .layout.partition_count = partition_count,
        .surviving_bytes = memory_allocate_aligned(counter_capacity * sizeof(uint64_t)),
        .copied_by_partition =
            calloc(state_count * partition_count, sizeof *merge->copied_by_partition),
        .partials = memory_allocate_aligned(most_workers * sizeof *merge->partials),
    };
    return merge->surviving_bytes && merge->copied_by_partition && merge->partials;
}

void merge_release(struct merge *merge)
{
    free(merge->surviving_bytes);
    free(merge->copied_by_partition);
    free(merge->partials);
    card_log_release(&merge->sums.logged_cards);
}

void merge_clear(struct merge *merge)
{
    for (size_t i = 0; i < merge->state_count * merge->layout.partition_count; i++)
        atomic_init(&merge->copied_by_partition[i], 0);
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

static void add_state(struct state_sums *sums, struct thread_state *state)
{
    card_log_splice(&sums->logged_cards, &state->logged_cards);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        add_lab_stats(&sums->labs[space], &state->labs.stats[space]);
    for (size_t age = 0; age <= MAX_AGE; age++)
        sums->age_bytes[age] += state->age_bytes[age];
    for (size_t i = 0; i < SUMMED_COUNTERS; i++)
        sums->engine_counters[i] += state->engine_counters[i];
}

static void add_sums(struct state_sums *sums, struct state_sums *part)
{
    card_log_splice(&sums->logged_cards, &part->logged_cards);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        add_lab_stats(&sums->labs[space], &part->labs[space]);
    for (size_t age = 0; age <= MAX_AGE; age++)
        sums->age_bytes[age] += part->age_bytes[age];
    for (size_t i = 0; i < SUMMED_COUNTERS; i++)
        sums->engine_counters[i] += part->engine_counters[i];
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

/* `totals` starts at the tile's first counter. */
static void add_counters(struct merge *merge, size_t state, uint64_t *totals,
                         const struct merge_tile *tile)
{
    size_t first = tile->counters.first, end = tile->counters.end;
    const struct counter_layout *layout = &merge->layout;
    for (unsigned partition = 0; partition < layout->partition_count; partition++) {
        size_t from = max_size(first, layout->partition_start[partition]);
        size_t to = min_size(end, layout->partition_start[partition + 1]);
        if (from >= to)
            continue;
        uint64_t copied =
            add_run(&totals[from - first], &merge->states[state]->surviving_bytes[from], to - from);
        /* Relaxed, with merged_copied_bytes(), which reads it only after the merge. A lone column
         * has the sum to itself, and must not slow the serial merge down with a locked add. */
        _Atomic uint64_t *sum =
            &merge->copied_by_partition[state * layout->partition_count + partition];
        if (tile->columns == 1)
            atomic_store_explicit(sum, copied, memory_order_relaxed);
        else
            atomic_fetch_add_explicit(sum, copied, memory_order_relaxed);
    }
}

struct merge_tile merge_tile_of(size_t states, size_t counters, unsigned workers, unsigned rank)
{
    size_t slices = divide_up(counters, SLICE_COUNTERS);
    unsigned columns = (unsigned)min_size(workers, slices), column = rank % columns;
    unsigned rows = (unsigned)divide_up(workers - column, columns), row = rank / columns;
    return (struct merge_tile){
        .states = {states * row / rows, states * (row + 1) / rows},
        .counters = {slices * column / columns * SLICE_COUNTERS,
                     min_size(slices * (column + 1) / columns * SLICE_COUNTERS, counters)},
        .column = column,
        .columns = columns,
        .row = row,
        .rows = rows,
    };
}

static struct partial_merge *partial_of(struct merge *merge, const struct merge_tile *tile,
                                        unsigned row)
{
    return &merge->partials[row * tile->columns + tile->column];
}

/* The counters that one row of the tile's column adds into. Row 0 adds straight into the result. */
static uint64_t *totals_of(struct merge *merge, const struct merge_tile *tile, unsigned row)
{
    return row == 0 ? &merge->surviving_bytes[tile->counters.first]
                    : partial_of(merge, tile, row)->surviving_bytes;
}

/* The same for the age table and the other fixed-size sums, which only column 0 adds up. */
static struct state_sums *sums_of(struct merge *merge, const struct merge_tile *tile, unsigned row)
{
    return row == 0 ? &merge->sums : &partial_of(merge, tile, row)->sums;
}

static void add_tile(struct merge *merge, const struct merge_tile *tile)
{
    uint64_t *totals = totals_of(merge, tile, tile->row);
    struct state_sums *sums = sums_of(merge, tile, tile->row);
    memset(totals, 0, (tile->counters.end - tile->counters.first) * sizeof *totals);
    if (tile->column == 0)
        *sums = (struct state_sums){.logged_cards = sums->logged_cards};
    /* Columns start at different states, to avoid contention on `copied_by_partition`. */
    size_t count = tile->states.end - tile->states.first;
    size_t next = count * tile->column / tile->columns;
    for (size_t i = 0; i < count; i++, next = next + 1 == count ? 0 : next + 1) {
        size_t state = tile->states.first + next;
        if (tile->column == 0)
            add_state(sums, merge->states[state]);
        add_counters(merge, state, totals, tile);
    }
}

/*
 * A combining tree over a column's partial sums. At each node, the first worker to arrive leaves,
 * and the second adds both sums and goes up. So none waits, and the depth is logarithmic.
 */
static void join_rows(struct merge *merge, const struct merge_tile *tile)
{
    for (unsigned distance = 1; distance < tile->rows; distance *= 2) {
        unsigned upper = tile->row & ~(2 * distance - 1), lower = upper + distance;
        if (lower >= tile->rows)
            continue;
        struct partial_merge *part = partial_of(merge, tile, lower);
        /* Acquire and release: pairs with the other worker's increment, to hand over its sum. */
        if (atomic_fetch_add_explicit(&part->arrivals, 1, memory_order_acq_rel) % 2 == 0)
            return;
        add_run(totals_of(merge, tile, upper), part->surviving_bytes,
                tile->counters.end - tile->counters.first);
        if (tile->column == 0)
            add_sums(sums_of(merge, tile, upper), &part->sums);
    }
}

void merge_serially(struct merge *merge)
{
    struct merge_tile all =
        merge_tile_of(merge->state_count, layout_counters(&merge->layout), 1, 0);
    add_tile(merge, &all);
}

struct parallel_job {
    struct merge *merge;
    const struct pool *pool;
    unsigned workers;
};

static void merge_share(void *context, unsigned worker)
{
    const struct parallel_job *job = context;
    struct merge *merge = job->merge;
    struct merge_tile tile = merge_tile_of(merge->state_count, layout_counters(&merge->layout),
                                           job->workers, job->pool->workers[worker].rank);
    add_tile(merge, &tile);
    join_rows(merge, &tile);
}

void merge_in_parallel(struct merge *merge, struct pool *pool, unsigned workers)
{
    size_t slices = divide_up(layout_counters(&merge->layout), SLICE_COUNTERS);
    workers = (unsigned)min_size(workers, merge->state_count * slices);
    pool_run_on(pool, workers, merge_share, &(struct parallel_job){merge, pool, workers});
}

uint64_t merged_copied_bytes(const struct merge *merge, size_t state, unsigned partition)
{
    /* Relaxed, with add_counters(): the merge has ended, which published the sums. */
    return atomic_load_explicit(
        &merge->copied_by_partition[state * merge->layout.partition_count + partition],
        memory_order_relaxed);
}

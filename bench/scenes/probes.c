#include "scenes/probes.h"

#include "platform/clock.h"
#include "platform/streaming.h"

DEFINE_METRIC(bare_copied_bytes, "the bytes of a bare copy, over all workers");
DEFINE_METRIC(libc_copy_ns, "a bare copy by memcpy");
DEFINE_METRIC(streamed_copy_ns, "a bare copy by streamed stores");
DEFINE_METRIC(bare_copy_ns, "the faster of libc_copy_ns and streamed_copy_ns");
DEFINE_METRIC(load_latency_ns, "a load whose address comes from the last", .is_real = true);
DEFINE_METRIC(overlapped_miss_ns, "a prefetched miss, and a write to its line", .is_real = true);
DEFINE_METRIC(own_atomic_ns, "a CAS on a line of the worker's own", .is_real = true);
DEFINE_METRIC(shared_atomic_ns, "an add to a line that all workers add to", .is_real = true);

enum {
    LOADS = 1 << 17,
    ATOMICS = 1 << 17,
    MISSES_AHEAD = 32,
    SKEW_BYTES = 2048 + LINE_BYTES, /* between source and destination, against 4K aliasing */
};

/* One thread's memory, and what it found. */
struct slice {
    CACHE_ALIGNED _Atomic uint64_t counter;
    _Atomic uint64_t *shared_counter;
    char *start;
    size_t bytes;
    uint64_t elapsed_ns;
    bool is_wrong;
};

typedef void probe(struct slice *slice);

static size_t copy_bytes(const struct slice *slice)
{
    return (slice->bytes - SKEW_BYTES) / 2 / LINE_BYTES * LINE_BYTES;
}

static char *destination(const struct slice *slice)
{
    return slice->start + copy_bytes(slice) + SKEW_BYTES;
}

static void stamp_source(struct slice *slice)
{
    uint64_t stamp = now_ns();
    for (size_t at = 0; at < copy_bytes(slice); at += 4 * KIB, stamp++)
        memcpy(slice->start + at, &stamp, sizeof stamp);
}

static void check_stamps(struct slice *slice)
{
    for (size_t at = 0; at < copy_bytes(slice); at += 4 * KIB)
        slice->is_wrong |= memcmp(slice->start + at, destination(slice) + at, WORD_BYTES) != 0;
}

static void copy_with_libc(struct slice *slice)
{
    memcpy(destination(slice), slice->start, copy_bytes(slice));
}

static void copy_streamed(struct slice *slice)
{
    char *to = destination(slice);
    const char *from = slice->start;
    for (size_t at = 0, bytes = copy_bytes(slice); at < bytes; at += LINE_BYTES) {
        __builtin_prefetch(from + at + STREAM_LEAD_BYTES);
        stream_line(to + at, from + at);
    }
    stream_fence();
}

/* A power of two of the slice's lines form one random cycle, which no prefetcher can follow. */
static size_t line_mask(const struct slice *slice)
{
    return (SIZE_MAX >> __builtin_clzl(slice->bytes / LINE_BYTES)) / 2;
}

static size_t next_line(size_t line, size_t mask)
{
    return (line * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407)) & mask;
}

static volatile size_t *line_at(const struct slice *slice, size_t line)
{
    return (void *)(slice->start + line * LINE_BYTES);
}

static void link_lines(struct slice *slice)
{
    for (size_t line = 0, mask = line_mask(slice); line <= mask; line++)
        *line_at(slice, line) = next_line(line, mask);
}

static void chase_lines(struct slice *slice)
{
    size_t loaded = 0, computed = 0, mask = line_mask(slice);
    for (size_t i = 0; i < LOADS; i++) {
        loaded = *line_at(slice, loaded);
        computed = next_line(computed, mask);
    }
    slice->is_wrong |= loaded != computed;
}

/* Like forwarding, it writes each line that it misses on. */
static void overlap_misses(struct slice *slice)
{
    size_t mask = line_mask(slice), line = mask / 2, ahead = line, difference = 0;
    for (size_t i = 0; i < MISSES_AHEAD; i++)
        ahead = next_line(ahead, mask);
    for (size_t i = 0; i < LOADS; i++) {
        __builtin_prefetch(slice->start + ahead * LINE_BYTES, 1);
        ahead = next_line(ahead, mask);
        difference |= *line_at(slice, line) ^ next_line(line, mask);
        line_at(slice, line)[1] = i;
        line = next_line(line, mask);
    }
    slice->is_wrong |= difference != 0;
}

/* The atomics of both probes are relaxed, with no partner: only their cost matters. */
static void swap_own_line(struct slice *slice)
{
    bool all_won = true;
    for (uint64_t i = 0; i < ATOMICS; i++)
        all_won &= atomic_compare_exchange_strong_explicit(
            &slice->counter, &(uint64_t){i}, i + 1, memory_order_relaxed, memory_order_relaxed);
    slice->is_wrong |= !all_won;
}

static void add_to_shared_line(struct slice *slice)
{
    _Atomic uint64_t *counter = slice->shared_counter;
    for (size_t i = 0; i < ATOMICS; i++)
        atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

/* All the workers with their slices or, without a pool, the calling thread with one. */
struct team {
    struct pool *pool;
    unsigned size;
    struct slice *slices;
    probe *run;
};

static void run_on_slice(void *context, unsigned worker)
{
    const struct team *team = context;
    uint64_t start = now_ns();
    team->run(&team->slices[worker]);
    team->slices[worker].elapsed_ns = now_ns() - start;
}

/* Returns the wall time, waking included, as a pause would count it. */
static uint64_t run_probe(struct team *team, probe *run)
{
    team->run = run;
    uint64_t start = now_ns();
    if (team->pool)
        pool_run(team->pool, run_on_slice, team);
    else
        run_on_slice(team, 0);
    return now_ns() - start;
}

static uint64_t time_copy(struct team *team, probe *copy)
{
    run_probe(team, stamp_source);
    uint64_t elapsed = run_probe(team, copy);
    run_probe(team, check_stamps);
    return elapsed;
}

static double mean_step_ns(struct team *team, probe *run, size_t steps)
{
    run_probe(team, run);
    double total = 0;
    for (unsigned i = 0; i < team->size; i++)
        total += (double)team->slices[i].elapsed_ns;
    return total / team->size / (double)steps;
}

static void measure_bandwidth(struct team *team, struct measurements *found)
{
    uint64_t ordinary = time_copy(team, copy_with_libc), streamed = time_copy(team, copy_streamed);
    set_measurement(found, &bare_copied_bytes_metric,
                    (double)(copy_bytes(team->slices) * team->size));
    set_measurement(found, &libc_copy_ns_metric, (double)ordinary);
    set_measurement(found, &streamed_copy_ns_metric, (double)streamed);
    set_measurement(found, &bare_copy_ns_metric, (double)min_size(ordinary, streamed));
}

static void measure_latency(struct team *team, struct measurements *found)
{
    run_probe(team, link_lines);
    set_measurement(found, &load_latency_ns_metric, mean_step_ns(team, chase_lines, LOADS));
}

static size_t slice_bytes(size_t copied_bytes)
{
    return round_up(2 * copied_bytes + SKEW_BYTES, 4 * KIB);
}

static struct team form_team(const struct heap *heap, struct pool *pool, size_t bytes)
{
    struct team team = {pool, pool->size, allocate_aligned(pool->size, sizeof *team.slices), NULL};
    /* A heap so small that some node has no region of it is sliced as one. */
    bool is_local = heap->young_partition_count > 1;
    for (unsigned partition = 0; partition < heap->young_partition_count; partition++)
        is_local &=
            heap->partitions[partition].end_region > heap->partitions[partition].first_region;
    size_t members[MAX_PARTITIONS] = {0}, each = slice_bytes(divide_up(bytes, pool->size));
    for (unsigned i = 0; i < pool->size; i++) {
        unsigned index = is_local ? pool->workers[i].node_index : 0;
        size_t regions =
            is_local ? heap->partitions[index].end_region - heap->partitions[index].first_region
                     : heap->region_count;
        each =
            min_size(each, regions * heap->region_bytes / ++members[index] / (4 * KIB) * (4 * KIB));
    }
    for (unsigned i = 0; i < pool->size; i++) {
        unsigned index = is_local ? pool->workers[i].node_index : 0;
        team.slices[i].start =
            heap->regions[heap->partitions[index].first_region].bottom + --members[index] * each;
        team.slices[i].bytes = each;
    }
    return team;
}

/* Frees it. False if any of its loops computed the wrong answer. */
static bool finish_team(struct team *team)
{
    bool is_right = true;
    for (unsigned i = 0; i < team->size; i++)
        is_right &= !team->slices[i].is_wrong;
    free(team->slices);
    return is_right;
}

bool probe_bandwidth(struct heap *heap, struct pool *pool, size_t bytes, struct measurements *found)
{
    struct team team = form_team(heap, pool, bytes);
    measure_bandwidth(&team, found);
    return finish_team(&team);
}

bool probe_latencies(struct heap *heap, struct pool *pool, size_t bytes, struct measurements *found)
{
    struct team team = form_team(heap, pool, bytes);
    struct slice shared = {0};
    for (unsigned i = 0; i < team.size; i++)
        team.slices[i].shared_counter = &shared.counter;
    measure_latency(&team, found);
    set_measurement(found, &overlapped_miss_ns_metric, mean_step_ns(&team, overlap_misses, LOADS));
    set_measurement(found, &own_atomic_ns_metric, mean_step_ns(&team, swap_own_line, ATOMICS));
    set_measurement(found, &shared_atomic_ns_metric,
                    mean_step_ns(&team, add_to_shared_line, ATOMICS));
    uint64_t added = atomic_load_explicit(&shared.counter, memory_order_relaxed);
    return finish_team(&team) && added == (uint64_t)team.size * ATOMICS;
}

static bool move_to_node(const struct topology *topology, int node)
{
    for (unsigned i = 0; i < topology->cpu_count; i++) {
        const struct place *place = topology_place(topology, PLACEMENT_COMPACT, i);
        if (place->node == node)
            return topology_pin_thread(topology, place->cpu) == 0;
    }
    return false;
}

static bool map_on_node(struct slice *slice, const struct topology *topology, int node,
                        bool huge_pages)
{
    slice->start = memory_map_for_huge_pages(slice->bytes, 0);
    require_memory(slice->start != NULL);
    if (!topology->is_this_machine || topology_node_bytes(topology, node) < 2 * slice->bytes ||
        memory_bind(slice->start, slice->bytes, MEMORY_BIND, &(struct node_list){1, {node}}) != 0)
        return false;
    memory_advise_huge_pages(slice->start, slice->bytes, huge_pages);
    memory_touch(slice->start, slice->bytes);
    return true;
}

bool probe_nodes(const struct topology *topology, size_t bytes, bool huge_pages,
                 struct sample *sample)
{
    struct slice slice = {.bytes = slice_bytes(bytes)};
    struct team team = {.size = 1, .slices = &slice};
    for (unsigned to = 0; to < topology->memory_nodes.count; to++) {
        bool is_placed = map_on_node(&slice, topology, topology->memory_nodes.ids[to], huge_pages);
        for (unsigned from = 0; from < topology->cpu_nodes.count; from++) {
            struct node_probe cell = {.cpu_node = topology->cpu_nodes.ids[from],
                                      .memory_node = topology->memory_nodes.ids[to]};
            if (is_placed && move_to_node(topology, cell.cpu_node)) {
                measure_bandwidth(&team, &cell.measurements);
                measure_latency(&team, &cell.measurements);
            }
            APPEND(sample->node_matrix, cell);
        }
        memory_unmap(slice.start, slice.bytes);
    }
    return !slice.is_wrong;
}

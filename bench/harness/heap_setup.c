#include "harness/heap_setup.h"

uint64_t heap_bytes_for(const json_t *params, struct heap_demand demand)
{
    uint64_t region = get_count(params, "region_size"), workers = get_count(params, "workers");
    if (json_object_get(params, "heap"))
        return get_count(params, "heap") / region * region;

    /* Region ends can waste an eighth of either side. Adaptive buffers can leave a fifth of the
     * survivors unused; fixed ones, a buffer for each worker, destination and node. */
    uint64_t nodes = min_size(workers, 8);
    uint64_t buffers = workers * (nodes + 1) * max_size(get_count(params, "plab_size"), 8 * KIB);
    return round_up(demand.mutator_bytes / 8 * 9 + demand.survivor_bytes / 8 * 11 + buffers,
                    region) +
           (4 + min_size(workers, MAX_NODES)) * region;
}

uint64_t process_bytes_for(const json_t *params, struct heap_demand demand)
{
    uint64_t heap = heap_bytes_for(params, demand);
    uint64_t counters = heap / get_count(params, "region_size") * sizeof(uint64_t);
    uint64_t per_worker = deque_bytes(G1_DEQUE_CELLS) + counters + 256 * KIB;
    return heap + heap / 32 + demand.survivor_bytes / 4 * 5 +
           get_count(params, "workers") * per_worker;
}

static bool resolve_engine(json_t *params, struct evac_error *error)
{
    const struct engine_type *engine = engine_named(get_text(params, "engine"));
    const char *terminator = get_text(params, "terminator");
    if (!engine->uses_terminator)
        json_object_del(params, "terminator");
    else if (terminator && !terminator_named(terminator))
        return FAIL(error, "--terminator: the %s engine steals work, which '%s' does not support",
                    engine->name, terminator);

    uint64_t lab = get_count(params, "plab_size");
    if (lab % WORD_BYTES != 0 || lab > get_count(params, "region_size") / 2)
        return FAIL(error, "--plab-size must be a multiple of 8 bytes, and at most half a region");
    return true;
}

bool resolve_heap(json_t *params, struct heap_demand demand, const struct machine *machine,
                  struct evac_error *error)
{
    uint64_t region = get_count(params, "region_size");
    if (!is_power_of_two(region))
        return FAIL(error, "--region-size must be 1M, 2M, 4M, 8M, 16M or 32M");
    if (!resolve_engine(params, error))
        return false;

    uint64_t heap = heap_bytes_for(params, demand);
    uint64_t least = round_up(demand.mutator_bytes, region) + region;
    struct short_text shown = show_quantity((double)heap, UNIT_BYTES);
    if (heap > MAX_HEAP_BYTES)
        return FAIL(error, "this needs a heap of %s; the limit is 1 TiB", shown.text);
    if (heap < least)
        return FAIL(error, "--heap: %s cannot hold the case's objects, which need %s or more",
                    shown.text, show_quantity((double)least, UNIT_BYTES).text);

    int node = bound_node(get_text(params, "memory"));
    uint64_t node_bytes = node == NO_NODE ? 0 : topology_node_bytes(machine->topology, node);
    if (node_bytes > 0 && heap > node_bytes)
        return FAIL(error, "--memory: a heap of %s does not fit node %d, which has %s", shown.text,
                    node, show_quantity((double)node_bytes, UNIT_BYTES).text);
    return true;
}

struct heap_config heap_config_for(const json_t *params, struct heap_demand demand)
{
    struct heap_config config = {
        .bytes = heap_bytes_for(params, demand),
        .region_bytes = get_count(params, "region_size"),
        .huge_pages = same_text(get_text(params, "pages"), "huge"),
        .node = bound_node(get_text(params, "memory")),
    };
    if (config.node != NO_NODE)
        config.memory = HEAP_MEMORY_BIND;
    else if (same_text(get_text(params, "memory"), "interleave"))
        config.memory = HEAP_MEMORY_INTERLEAVE;
    return config;
}

struct engine_options engine_options_for(const json_t *params)
{
    return (struct engine_options){
        .lab_bytes = get_count(params, "plab_size"),
        .terminator = terminator_named(or_empty(get_text(params, "terminator"))),
    };
}

struct plan plan_for(const json_t *params)
{
    struct plan plan = young_plan();
    plan.tenuring_threshold = (unsigned)get_count(params, "tenuring");
    plan.parallel_merge = same_text(get_text(params, "merge"), "parallel");
    return plan;
}

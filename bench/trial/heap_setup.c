#include "trial/heap_setup.h"

#include "model/benchmark.h"

/*
 * For a generation's objects and their copies. Region ends can waste an eighth of either. Adaptive
 * buffers can leave a fifth of the copies unused; fixed ones, one for each worker and node.
 */
static uint64_t room_for(const json_t *params, uint64_t objects, uint64_t copies)
{
    uint64_t region = get_count(params, "region_size"), workers = get_count(params, "workers");
    uint64_t buffers =
        workers * (min_size(workers, 8) + 1) * max_size(get_count(params, "plab_size"), 8 * KIB);
    return round_up(objects / 8 * 9 + copies / 8 * 11 + buffers, region) +
           (4 + min_size(workers, MAX_NODES)) * region;
}

static uint64_t young_room(const json_t *params, struct heap_demand demand)
{
    return room_for(params, demand.mutator_bytes, demand.survivor_bytes);
}

static uint64_t old_room(const json_t *params, struct heap_demand demand)
{
    if (demand.old_bytes == 0)
        return 0;
    uint64_t promoted = get_count(params, "tenuring") == 0 ? demand.survivor_bytes : 0;
    return round_up(demand.old_bytes, get_count(params, "region_size")) +
           room_for(params, 0, demand.old_survivor_bytes + promoted);
}

/* `--heap`, or else enough for no evacuation to fail. */
static uint64_t heap_bytes_for(const json_t *params, struct heap_demand demand)
{
    uint64_t region = get_count(params, "region_size");
    if (json_object_get(params, "heap"))
        return get_count(params, "heap") / region * region;
    return young_room(params, demand) + old_room(params, demand);
}

/* With split memory, the old generation gets what it needs, as far as eden leaves it any. */
static uint64_t old_partition_bytes(const json_t *params, struct heap_demand demand)
{
    if (!json_object_get(params, "old_memory"))
        return 0;
    uint64_t eden = round_up(demand.mutator_bytes, get_count(params, "region_size"));
    return min_size(old_room(params, demand), heap_bytes_for(params, demand) - eden);
}

uint64_t process_bytes_for(const json_t *params, struct heap_demand demand)
{
    uint64_t heap = heap_bytes_for(params, demand);
    uint64_t counters = heap / get_count(params, "region_size") * sizeof(uint64_t);
    uint64_t per_worker = deque_bytes(G1_DEQUE_CELLS) + counters + 256 * KIB;
    return heap + heap / 20 + (demand.survivor_bytes + demand.old_bytes / 2) / 4 * 5 +
           get_count(params, "workers") * per_worker + demand.outside_bytes;
}

/* `engine` may be NULL. */
static void drop_settings_but(json_t *params, const struct engine_type *engine)
{
    for (const struct setting *setting = (const struct setting[]){ENGINE_SETTINGS, {0}};
         setting->key; setting++)
        if (!engine || !engine_setting_named(engine, setting->key))
            json_object_del(params, setting->key);
}

void drop_engine(json_t *params)
{
    drop_settings_but(params, NULL);
    drop_parameters(params, (const char *[]){"engine", "without", NULL});
}

static bool resolve_engine(json_t *params, struct evac_error *error)
{
    const struct engine_type *engine = engine_named(get_text(params, "engine"));
    const char *terminator = get_text(params, "terminator");
    if (!engine_tactic_bit(engine, or_empty(get_text(params, "without"))))
        json_object_del(params, "without");
    drop_settings_but(params, engine);
    if (name_index(serial_or_parallel, or_empty(get_text(params, "merge"))) == SIZE_MAX)
        json_object_del(params, "merge"); /* the others are merge-pss's alone */
    if (!engine->uses_terminator)
        json_object_del(params, "terminator");
    else if (terminator &&
             (!terminator_named(terminator) || terminator_named(terminator)->announce))
        return FAIL(
            error,
            "--terminator: the %s engine steals work unannounced, which '%s' does not support",
            engine->name, terminator);

    uint64_t lab = get_count(params, "plab_size");
    if (lab > 0)
        json_object_del(params, "plab_growth");
    if (lab % WORD_BYTES != 0 || lab > get_count(params, "region_size") / 2)
        return FAIL(error, "--plab-size must be a multiple of 8 bytes, and at most half a region");
    return true;
}

static bool fits_its_node(const json_t *params, const char *key, uint64_t bytes,
                          const struct machine *machine, struct evac_error *error)
{
    int node = bound_node(get_text(params, key));
    uint64_t node_bytes = node == NO_NODE ? 0 : topology_node_bytes(machine->topology, node);
    return node_bytes == 0 || bytes <= node_bytes ||
           FAIL(error, "--%s: %s of heap do not fit node %d, which has %s", option_name(key).text,
                show_quantity((double)bytes, UNIT_BYTES).text, node,
                show_quantity((double)node_bytes, UNIT_BYTES).text);
}

bool resolve_heap(json_t *params, struct heap_demand demand, const struct machine *machine,
                  struct evac_error *error)
{
    uint64_t region = get_count(params, "region_size");
    if (!is_power_of_two(region))
        return FAIL(error, "--region-size must be 1M, 2M, 4M, 8M, 16M or 32M");
    if (get_text(params, "engine") && !resolve_engine(params, error))
        return false;

    uint64_t heap = heap_bytes_for(params, demand);
    uint64_t least =
        round_up(demand.mutator_bytes, region) + round_up(demand.old_bytes, region) + region;
    struct short_text shown = show_quantity((double)heap, UNIT_BYTES);
    if (heap > MAX_HEAP_BYTES)
        return FAIL(error, "this needs a heap of %s; the limit is 1 TiB", shown.text);
    if (heap < least)
        return FAIL(error, "--heap: %s cannot hold the case's objects, which need %s or more",
                    shown.text, show_quantity((double)least, UNIT_BYTES).text);

    if (get_count(params, "initial_heap") > heap)
        return FAIL(error, "--initial-heap is larger than the heap, %s", shown.text);
    uint64_t old = old_partition_bytes(params, demand);
    return fits_its_node(params, "memory", heap - old, machine, error) &&
           fits_its_node(params, "old_memory", old, machine, error);
}

struct heap_config heap_config_for(const json_t *params, struct heap_demand demand)
{
    struct heap_config config = {
        .bytes = heap_bytes_for(params, demand),
        .region_bytes = get_count(params, "region_size"),
        .huge_pages = wants_huge_pages(params),
        .node = bound_node(get_text(params, "memory")),
        .initial_bytes = get_count(params, "initial_heap"),
        .old_bytes = old_partition_bytes(params, demand),
        .old_node = bound_node(get_text(params, "old_memory")),
    };
    if (config.node != NO_NODE)
        config.memory = HEAP_MEMORY_BIND;
    else if (same_text(get_text(params, "memory"), "interleave"))
        config.memory = HEAP_MEMORY_INTERLEAVE;
    return config;
}

struct engine_options engine_options_for(const json_t *params)
{
    const struct engine_type *engine = engine_named(get_text(params, "engine"));
    struct engine_options options = {
        .tactics_off = engine_tactic_bit(engine, or_empty(get_text(params, "without"))),
        .lab_bytes = get_count(params, "plab_size"),
        .terminator = terminator_named(or_empty(get_text(params, "terminator"))),
    };
    for (size_t i = 0; i < MAX_SETTINGS && engine->settings[i].key; i++) {
        const json_t *value = json_object_get(params, engine->settings[i].key);
        options.settings[i] =
            json_is_string(value)
                ? (double)name_index(parameter_named(engine->settings[i].key)->choices,
                                     json_string_value(value))
                : json_number_value(value);
    }
    return options;
}

struct plan plan_for(const json_t *params)
{
    struct plan plan = young_plan();
    if (json_object_get(params, "tenuring"))
        plan.tenuring_threshold = (unsigned)get_count(params, "tenuring");
    plan.parallel_merge = same_text(get_text(params, "merge"), "parallel");
    plan.fail_rate = json_number_value(json_object_get(params, "fail_rate"));
    plan.fail_seed = get_count(params, "seed");
    return plan;
}

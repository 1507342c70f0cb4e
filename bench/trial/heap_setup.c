#include "trial/heap_setup.h"

#include "scenes/builder.h"
#include "trial/buffer_room.h"
#include "trial/failure_parameters.h"

DEFINE_PARAMETER(heap, "heap size (auto: enough)", .unit = UNIT_BYTES, .min = 2 * MIB, .max = TIB,
                 .has_auto = true);
DEFINE_PARAMETER(initial_heap, "the heap's size at first; it expands as needed (auto: all of it)",
                 .unit = UNIT_BYTES, .min = MIB, .max = TIB, .has_auto = true);
DEFINE_PARAMETER(plab_size, "a fixed size for copy buffers (auto: adaptive)", .unit = UNIT_BYTES,
                 .min = 2 * KIB, .max = 16 * MIB, .has_auto = true);
DEFINE_PARAMETER(tenuring, "the age at which objects are promoted; for the policy, the highest",
                 .max = MAX_AGE);
DEFINE_PARAMETER(fail_rate, "the share of copies that fail as if the heap were full",
                 .unit = UNIT_FRACTION, .max = 1, .has_auto = true);

static const struct name merge_names[] = {
    [MERGE_SERIAL] = {"serial", "on one thread"},
    [MERGE_PARALLEL] = {"parallel", "on all workers"},
    [MERGE_COPY_FORWARD] = {"copy-forward",
                            "merge-pss only: each worker adds OpenJ9's statistics under one lock"},
    {0},
};

DEFINE_PARAMETER(merge, "how per-thread states are merged (auto: g1 serially, others by size)",
                 .choices = {.names = merge_names}, .has_auto = true, .is_contested = true);

enum { CARD_TABLES_ONE, CARD_TABLES_TWO };

static const struct name card_table_names[] = {
    [CARD_TABLES_ONE] = {"one", "dirty cards are logged, and a pause redirties them"},
    [CARD_TABLES_TWO] = {"two", "refinement and pauses swap the tables, with no log (JEP 522)"},
    {0},
};

DEFINE_PARAMETER(card_tables, "how many card tables there are (auto: one, or as in --jdk)",
                 .choices = {.names = card_table_names}, .has_auto = true, .absent_means = "one",
                 .applies = has_engine, .needs_label = true);

bool wants_two_card_tables(const struct params *params)
{
    return param_choice(params, &card_tables_parameter) == CARD_TABLES_TWO;
}

/* With two card tables, young regions have no card set at all. */
static bool has_young_card_sets(const struct params *params)
{
    return has_engine(params) && !wants_two_card_tables(params);
}

enum { YOUNG_CARD_SET_PER_REGION, YOUNG_CARD_SET_SHARED };

static const struct name young_card_set_names[] = {
    [YOUNG_CARD_SET_PER_REGION] = {"per-region", "each young region has its own"},
    [YOUNG_CARD_SET_SHARED] = {"shared", "one for them all, without duplicates (JDK-8336086)"},
    {0},
};

DEFINE_PARAMETER(
    young_card_set,
    "the young regions' remembered sets, with one card table (auto: per-region, or as in --jdk)",
    .choices = {.names = young_card_set_names}, .has_auto = true, .absent_means = "per-region",
    .applies = has_young_card_sets, .needs_label = true);

void set_humongous_apart(struct heap_demand *demand, const struct params *params, uint64_t length,
                         uint64_t count)
{
    uint64_t region = param_count(params, &region_size_parameter);
    uint64_t bytes = array_bytes(layout_of(params), length, slot_bytes(layout_of(params)));
    if (!is_humongous_in(region, bytes))
        return;
    demand->mutator_bytes -= count * bytes;
    demand->survivor_bytes -= count * bytes;
    demand->humongous_bytes += count * round_up(bytes, region);
}

/*
 * The heap that a generation's objects and their copies need. Region ends can waste an eighth of
 * either. A further quarter of the copies is for buffers, unless the workers need more.
 */
static uint64_t room_for(struct buffer_users users, uint64_t objects, uint64_t copies)
{
    uint64_t bytes = objects / 8 * 9 + copies / 8 * 9 + least_buffer_bytes(users) +
                     max_size(copies / 8 * 2, grown_buffer_bytes(users, copies));
    return round_up(bytes, users.region_bytes) + (4 + open_regions(users)) * users.region_bytes;
}

static uint64_t young_room(struct buffer_users users, struct heap_demand demand)
{
    uint64_t regions = users.region_bytes * (demand.has_eden_on_each_node ? users.nodes : 0);
    uint64_t ages = older_age_bytes(users, demand.older_ages);
    if (demand.survivor_space_bytes > 0)
        ages = min_size(ages, demand.survivor_space_bytes);
    uint64_t inherited =
        demand.follows_a_pause ? crowding_bytes(users, demand.survivor_bytes) + ages : 0;
    return room_for(users, demand.mutator_bytes, demand.survivor_bytes) +
           round_up(regions + ages + inherited, users.region_bytes);
}

static uint64_t old_room(const struct params *params, struct buffer_users users,
                         struct heap_demand demand)
{
    if (demand.old_bytes == 0)
        return 0;
    uint64_t promoted = param_number(params, &tenuring_parameter) == 0 ? demand.survivor_bytes : 0;
    return round_up(demand.old_bytes, users.region_bytes) +
           room_for(as_promoters(users), 0, demand.old_survivor_bytes + promoted);
}

/* `--heap`, or else enough for no evacuation to fail. */
static uint64_t heap_bytes_for(const struct params *params, struct heap_demand demand,
                               const struct topology *topology)
{
    struct buffer_users users = buffer_users_of(params, topology);
    if (has_param(params, &heap_parameter))
        return param_count(params, &heap_parameter) / users.region_bytes * users.region_bytes;
    return young_room(users, demand) + old_room(params, users, demand) + demand.humongous_bytes;
}

/* With --old-memory: the old and the humongous regions, but no more than the heap less eden. */
static uint64_t old_partition_bytes(const struct params *params, struct heap_demand demand,
                                    const struct topology *topology)
{
    if (!has_param(params, &old_memory_parameter))
        return 0;
    struct buffer_users users = buffer_users_of(params, topology);
    uint64_t eden = round_up(demand.mutator_bytes, users.region_bytes);
    return min_size(old_room(params, users, demand) + demand.humongous_bytes,
                    heap_bytes_for(params, demand, topology) - eden);
}

uint64_t process_bytes_for(const struct params *params, struct heap_demand demand,
                           const struct topology *topology)
{
    uint64_t heap = heap_bytes_for(params, demand, topology);
    uint64_t counters = heap / param_count(params, &region_size_parameter) * sizeof(uint64_t);
    uint64_t per_worker = deque_bytes(G1_DEQUE_CELLS) + counters + 256 * KIB;
    /* The verifier's memory follows the number of objects, and smaller ones are more to the byte.
     */
    uint64_t verifier = (demand.survivor_bytes + demand.old_bytes / 2) / 4 * 5 * NODE_BYTES /
                        node_bytes(layout_of(params));
    return heap + heap / 20 + verifier + param_count(params, &workers_parameter) * per_worker +
           demand.outside_bytes;
}

/* The parameters of the collector, which only a case with an engine has. */
static bool resolve_collector(struct params *params, struct evac_error *error)
{
    if (param_choice(params, &merge_parameter) == MERGE_COPY_FORWARD)
        DROP_PARAMS(params, &merge_parameter);
    if (!resolve_engine(params, error) || !resolve_failure_handling(params, error) ||
        !resolve_pins(params, error))
        return false;
    if (wants_two_card_tables(params))
        DROP_PARAMS(params, &young_card_set_parameter);
    uint64_t lab = param_count(params, &plab_size_parameter);
    if (lab > 0)
        DROP_PARAMS(params, &plab_growth_parameter);
    if (lab % WORD_BYTES != 0 || lab > param_count(params, &region_size_parameter) / 2)
        return FAIL(error, "--plab-size must be a multiple of 8 bytes, and at most half a region");
    return true;
}

static bool fits_its_node(const struct params *params, const struct parameter *binding,
                          uint64_t bytes, const struct machine *machine, struct evac_error *error)
{
    int node = bound_node(param_text(params, binding));
    uint64_t node_bytes = node == NO_NODE ? 0 : topology_node_bytes(machine->topology, node);
    return node_bytes == 0 || bytes <= node_bytes ||
           FAIL(error, "--%s: %s of heap do not fit node %d, which has %s", option_name(binding),
                show_quantity((double)bytes, UNIT_BYTES), node,
                show_quantity((double)node_bytes, UNIT_BYTES));
}

bool resolve_heap(struct params *params, struct heap_demand demand, const struct machine *machine,
                  struct evac_error *error)
{
    uint64_t region = param_count(params, &region_size_parameter);
    if (!is_power_of_two(region))
        return FAIL(error,
                    "--region-size must be a power of two: 1M, 2M, 4M and so on, up to 512M");
    if (engine_of(params) && !resolve_collector(params, error))
        return false;

    uint64_t heap = heap_bytes_for(params, demand, machine->topology);
    uint64_t least = round_up(demand.mutator_bytes, region) + round_up(demand.old_bytes, region) +
                     demand.humongous_bytes + region;
    const char *shown = show_quantity((double)heap, UNIT_BYTES);
    if (heap > MAX_HEAP_BYTES)
        return FAIL(error, "this needs a heap of %s; the limit is 1 TiB", shown);
    if (layout_of(params).kind != LAYOUT_WIDE && heap >= NARROW_HEAP_LIMIT_BYTES)
        return FAIL(error,
                    "a heap of %s is too large for the 4-byte references of the %s layout, which "
                    "need one under 32 GiB; give --layout wide",
                    shown, param_text(params, &layout_parameter));
    if (heap < least)
        return FAIL(error, "--heap: %s cannot hold the case's objects, which need %s or more",
                    shown, show_quantity((double)least, UNIT_BYTES));

    if (param_count(params, &initial_heap_parameter) > heap)
        return FAIL(error, "--initial-heap is larger than the heap, %s", shown);
    uint64_t old = old_partition_bytes(params, demand, machine->topology);
    return fits_its_node(params, &memory_parameter, heap - old, machine, error) &&
           fits_its_node(params, &old_memory_parameter, old, machine, error);
}

struct heap_config heap_config_for(const struct params *params, struct heap_demand demand,
                                   const struct topology *topology)
{
    struct heap_config config = {
        .bytes = heap_bytes_for(params, demand, topology),
        .region_bytes = param_count(params, &region_size_parameter),
        .layout = layout_of(params).kind,
        .two_card_tables = wants_two_card_tables(params),
        .shares_young_card_set =
            param_choice(params, &young_card_set_parameter) == YOUNG_CARD_SET_SHARED,
        .huge_pages = wants_huge_pages(params),
        .node = bound_node(param_text(params, &memory_parameter)),
        .initial_bytes = param_count(params, &initial_heap_parameter),
        .old_bytes = old_partition_bytes(params, demand, topology),
        .old_node = bound_node(param_text(params, &old_memory_parameter)),
    };
    if (config.node != NO_NODE)
        config.memory = HEAP_MEMORY_BIND;
    else if (wants_interleaving(params))
        config.memory = HEAP_MEMORY_INTERLEAVE;
    return config;
}

struct plan plan_for(const struct params *params)
{
    struct plan plan = young_plan();
    if (has_param(params, &tenuring_parameter))
        plan.tenuring_threshold = (unsigned)param_count(params, &tenuring_parameter);
    if (has_param(params, &merge_parameter))
        plan.merge = param_choice(params, &merge_parameter) == MERGE_PARALLEL ? MERGE_MODE_PARALLEL
                                                                              : MERGE_MODE_SERIAL;
    if (has_param(params, &fail_rate_parameter))
        plan.fail_rate = param_number(params, &fail_rate_parameter);
    plan.on_failure = failure_handling_for(params);
    plan.fail_seed = param_count(params, &seed_parameter);
    return plan;
}

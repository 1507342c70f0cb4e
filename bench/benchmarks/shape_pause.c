#include "benchmarks/shape_pause.h"

#include "analysis/speed_up_bound.h"
#include "heap/roots.h"
#include "model/summary.h"
#include "scenes/graph_profile.h"
#include "scenes/probes.h"
#include "trial/fixture.h"

#include <inttypes.h>

#define GARBAGE_BYTES (16 * KIB)

bool resolve_shape(struct params *params, struct evac_error *error)
{
    const char *path = param_text(params, &heap_dump_parameter);
    if (path)
        DROP_PARAMS(params, &shape_parameter);
    drop_unused_shape_parameters(params);
    if (!path)
        return true;
    const struct dump_shape *dump = load_dump_shape(path, error);
    return dump && check_dump_classes(dump, layout_of(params).kind, error);
}

const struct shape *shape_to_build(const struct params *params)
{
    return has_param(params, &heap_dump_parameter) ? &heap_dump_shape : shape_of(params);
}

/* --live, in the case's layout. */
static uint64_t live_bytes(const struct params *params)
{
    return shape_bytes(shape_of(params), layout_of(params), param_count(params, &live_parameter));
}

static void set_humongous_groups_apart(struct heap_demand *demand, const struct params *params,
                                       uint64_t live)
{
    struct element_groups groups =
        shape_of(params)->groups(param_count(params, &array_length_parameter));
    size_t parts = root_count(params);
    struct group_counts counts = count_groups(groups, part_bytes(live, parts));
    set_humongous_apart(demand, params, groups.elements * groups.slots_per_element,
                        counts.whole * parts);
    set_humongous_apart(demand, params, counts.in_last * groups.slots_per_element, parts);
    /* A young array is a fifth of its group's bytes, and can waste as much at a region's end. */
    if (has_param(params, &array_length_parameter) && demand->humongous_bytes == 0)
        demand->survivor_bytes = demand->mutator_bytes += demand->mutator_bytes / 4;
    set_humongous_apart(demand, params, counts.whole + (counts.in_last > 0), parts);
}

struct heap_demand dump_demand(const struct dump_shape *dump, const struct params *params)
{
    struct dump_room room =
        measure_dump(dump, layout_of(params).kind, param_count(params, &region_size_parameter));
    return (struct heap_demand){.mutator_bytes = room.young_bytes,
                                .survivor_bytes = room.young_bytes,
                                .humongous_bytes = room.humongous_bytes,
                                .outside_bytes = room.table_bytes};
}

struct heap_demand shape_demand(const struct params *params, uint64_t shape_live)
{
    const char *path = param_text(params, &heap_dump_parameter);
    const struct dump_shape *dump = path ? load_dump_shape(path, &(struct evac_error){0}) : NULL;
    struct heap_demand demand = dump ? dump_demand(dump, params) : (struct heap_demand){0};
    demand.survivor_bytes = demand.mutator_bytes += live_bytes(params);
    demand.has_eden_on_each_node = root_count(params) > 1;
    if (shape_of(params) && shape_of(params)->groups)
        set_humongous_groups_apart(&demand, params, shape_live);
    return demand;
}

bool load_shape(struct trial *trial, struct evac_error *error)
{
    const char *path = param_text(trial->params, &heap_dump_parameter);
    const struct dump_shape *dump = path ? load_dump_shape(path, error) : NULL;
    if (dump && trial->fork == 0)
        trial->measured->dump = describe_dump(dump);
    return dump || !path;
}

void note_graph(struct trial *trial, const struct heap *heap)
{
    if (trial->fork == 0 && !trial->measured->graph)
        trial->measured->graph = profile_graph(heap);
}

bool measures_young_work(const struct trial *trial)
{
    return trial->fork == 0 && trial->pool->size == 1 &&
           !has_param(trial->params, &instrument_parameter);
}

void note_young_work(struct trial *trial, const struct heap *heap)
{
    struct young_work work = measure_young_work(heap), *kept = trial->measured->young_work;
    if (!kept)
        kept = trial->measured->young_work = allocate_lasting(sizeof *kept);
    else if (chain_share(kept) <= chain_share(&work))
        return;
    *kept = work;
}

struct heap_demand shape_pause_demand(const struct params *params, uint64_t eden_bytes)
{
    struct heap_demand demand = shape_demand(params, param_count(params, &live_parameter));
    demand.mutator_bytes = max_size(demand.mutator_bytes, eden_bytes);
    return demand;
}

struct scene {
    struct shape_pause options;
    uint64_t movable_bytes;
    struct measurements limits; /* what the probe found, for the coming sample */
    bool probe_was_wrong;
};

static bool build(struct fixture *fixture, struct plan *plan, void *context)
{
    (void)plan;
    struct scene *scene = context;
    struct trial *trial = fixture->trial;
    uint64_t live = param_count(trial->params, &live_parameter);
    if (scene->options.probes_bandwidth)
        scene->probe_was_wrong =
            !probe_bandwidth(fixture->heap, trial->pool, live_bytes(trial->params), &scene->limits);

    struct builder builder = fixture_builder(fixture);
    const struct shape *shape = shape_to_build(trial->params);
    if (shape->build_humongous)
        shape->build_humongous(&builder);
    build_shape(&builder, shape, live);
    scene->movable_bytes = builder.allocated_bytes - builder.humongous_bytes;
    while (!builder.is_full &&
           heap_eden_bytes(fixture->heap) + GARBAGE_BYTES <= scene->options.eden_bytes)
        new_object(&builder, CLASS_BYTE_ARRAY, GARBAGE_BYTES - WIDE_HEADER_BYTES);
    if (builder.is_full)
        return false;

    if (scene->options.profiles_graph)
        note_graph(trial, fixture->heap);
    /* Before the warm-up, so that no sample finds the caches as the walk leaves them. */
    if (scene->options.bounds_speed_up && measures_young_work(trial) &&
        !trial->measured->young_work)
        note_young_work(trial, fixture->heap);
    return true;
}

static bool check(const struct fixture *fixture, void *context, struct evac_error *error)
{
    const struct scene *scene = context;
    struct sample *sample = latest_sample(fixture->trial);
    if (sample)
        FOR_EACH (limit, scene->limits)
            sample_set(sample, limit->metric, limit->value);
    if (scene->probe_was_wrong)
        return FAIL(error, "verification failed: the bare copy is wrong");
    const uint64_t *values = fixture->collector->record.values;
    uint64_t survived = values[METRIC_COPIED_BYTES] + values[METRIC_FAILED_BYTES];
    /* Not all of a dump is reachable; the verifier checks that the reachable part survives. */
    return survived == scene->movable_bytes ||
           has_param(fixture->trial->params, &heap_dump_parameter) ||
           FAIL(error, "verification failed: %" PRIu64 " bytes survived, of %" PRIu64, survived,
                scene->movable_bytes);
}

DEFINE_METRIC(speed_over_wide, "where --layout varies: over the same case laid out wide",
              .unit = UNIT_RATIO);

DEFINE_METRIC(speed_up, "over the same case with one worker", .unit = UNIT_RATIO);
DEFINE_METRIC(speed_over_g1, "over the same case with the g1 engine", .unit = UNIT_RATIO);
DEFINE_METRIC(speed_over_full_engine, "under --without: over the same case with every tactic",
              .unit = UNIT_RATIO);

const struct speed_up speed_up_over_one_worker = {
    .metric = &speed_up_metric,
    .varied = {&workers_parameter},
    .baseline = {.number = 1},
    .baseline_name = "with one worker",
};
const struct speed_up speed_up_over_g1 = {
    .metric = &speed_over_g1_metric,
    .varied = {&engine_parameter},
    .baseline = {"g1", NAN},
    .baseline_name = "under g1",
};
const struct speed_up speed_up_over_full_engine = {
    .metric = &speed_over_full_engine_metric,
    .varied = {&without_parameter},
    .baseline = {NULL, NAN},
    .baseline_name = "with every tactic",
};
const struct speed_up speed_up_over_wide = {
    .metric = &speed_over_wide_metric,
    .varied = {&layout_parameter},
    .baseline = {"wide", NAN},
    .baseline_name = "in the wide layout",
    .needs_sweep = true,
};

void warn_if_cached(struct trial *trial)
{
    uint64_t cache =
        topology_cache_bytes(trial->topology, placement_of(trial->params), trial->pool->size);
    if (shape_pause_demand(trial->params, 0).survivor_bytes <= cache &&
        !has_param(trial->params, &instrument_parameter))
        trial_warn(trial, "fits-in-cache",
                   "the live set fits the workers' last-level caches (%s), so memory is hardly "
                   "measured; a larger --live would",
                   show_quantity((double)cache, UNIT_BYTES));
}

bool measure_shape_pause(struct trial *trial, struct shape_pause options, struct evac_error *error)
{
    if (!load_shape(trial, error))
        return false;
    warn_if_cached(trial);
    struct scene scene = {.options = options};
    struct heap_demand demand = shape_pause_demand(trial->params, options.eden_bytes);
    AUTO_FIXTURE struct fixture fixture = {0};
    bool done = fixture_open(&fixture, trial, demand, error) &&
                fixture_repeat(&fixture,
                               &(struct repeated_pause){build, check, &scene, DETAIL_COPY}, error);
    free(scene.limits.items);
    return done;
}

#include "benchmarks/whole_pause.h"

#include "scenes/generations.h"
#include "scenes/locality.h"

#include <inttypes.h>

enum { DEFAULT_INCREMENT_REGIONS = 4 };

DEFINE_PARAMETER(old_size, "bytes in the old generation", .unit = UNIT_BYTES, .min = MIB,
                 .max = TIB);
DEFINE_PARAMETER(card_density, "the share of old cards that refer to a young object",
                 .unit = UNIT_FRACTION, .max = 1);
DEFINE_PARAMETER(refined, "the share of those that refinement has got to", .unit = UNIT_FRACTION,
                 .max = 1);
DEFINE_PARAMETER(old_regions, "old regions in the initial collection set", .max = 1 << 20);
DEFINE_PARAMETER(optional_regions, "old regions for optional increments", .max = 1 << 20);
DEFINE_PARAMETER(increment_regions, "optional regions in one increment (auto: 4)", .min = 1,
                 .max = 1 << 20, .has_auto = true);
DEFINE_PARAMETER(code_roots, "compiled methods that refer to a young object", .max = 1e8);
DEFINE_PARAMETER(weak_refs, "weak references, and as many weak roots; half are dead", .max = 1e8);

static struct generations generations_of(const struct params *params)
{
    return (struct generations){
        .old_bytes = param_count(params, &old_size_parameter),
        .live_bytes = param_count(params, &live_parameter),
        .shape = shape_to_build(params),
        .card_density = param_number(params, &card_density_parameter),
        .refined = param_number(params, &refined_parameter),
        .code_roots = param_count(params, &code_roots_parameter),
        .weak_references = param_count(params, &weak_refs_parameter),
        .tracked_count = param_count(params, &old_regions_parameter) +
                         param_count(params, &optional_regions_parameter),
    };
}

static struct heap_demand demand_of(const struct params *params)
{
    struct generations generations = generations_of(params);
    struct heap_demand demand = shape_demand(params, generations_shape_bytes(&generations));
    demand.survivor_bytes = demand.mutator_bytes += generations_weak_bytes(&generations);
    set_humongous_apart(&demand, params, generations.weak_references, 1);
    demand.old_bytes = generations.old_bytes;
    demand.old_survivor_bytes =
        generations.tracked_count * param_count(params, &region_size_parameter) / 2;
    return demand;
}

bool resolve_whole_pause(struct params *params, const struct machine *machine,
                         struct evac_error *error)
{
    if (!resolve_shape(params, error))
        return false;
    struct generations generations = generations_of(params);
    uint64_t regions = divide_up(generations.old_bytes / CARD_BYTES * CARD_BYTES,
                                 param_count(params, &region_size_parameter));
    if (generations.tracked_count > regions)
        return FAIL(error, "--old-size has %" PRIu64 " regions, fewer than the %zu to be collected",
                    regions, generations.tracked_count);
    size_t holders = generations_holders(&generations);
    if (holders * NODE_BYTES > generations.live_bytes / 2)
        return FAIL(error, "%zu dirty cards and code roots need a --live of %s or more", holders,
                    show_quantity(2.0 * (double)holders * NODE_BYTES, UNIT_BYTES));
    if (!check_roots(params, generations_shape_bytes(&generations), error))
        return false;
    if (param_count(params, &optional_regions_parameter) == 0)
        DROP_PARAMS(params, &increment_regions_parameter, &pause_goal_parameter);
    if (wants_two_card_tables(params))
        DROP_PARAMS(params, &redirty_parameter);
    return resolve_heap(params, demand_of(params), machine, error);
}

uint64_t whole_pause_memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, demand_of(params), topology);
}

struct scene {
    struct generations generations;
    bool walks_shape;
    size_t increment_regions;
    uint64_t goal_ns; /* 0 for none */
};

static size_t grant(void *context, size_t optional_done, uint64_t elapsed_ns)
{
    (void)optional_done;
    const struct scene *scene = context;
    return scene->goal_ns == 0 || elapsed_ns < scene->goal_ns ? scene->increment_regions : 0;
}

static bool build(struct fixture *fixture, struct plan *plan, void *context)
{
    struct scene *scene = context;
    const struct params *params = fixture->trial->params;
    plan->old_regions = scene->generations.tracked;
    plan->initial_count = param_count(params, &old_regions_parameter);
    plan->optional_count = param_count(params, &optional_regions_parameter);
    plan->grant = grant;
    plan->grant_context = scene;
    if (has_param(params, &redirty_parameter))
        plan->redirty = param_choice(params, &redirty_parameter) == REDIRTY_CHOICE_SERIAL
                            ? REDIRTY_SERIAL
                            : REDIRTY_PARALLEL;

    struct builder builder = fixture_builder(fixture);
    if (!build_generations(&builder, &scene->generations))
        return false;
    if (has_param(params, &heap_dump_parameter))
        note_graph(fixture->trial, fixture->heap);
    return true;
}

/* In general a dead referent may stay uncleared, so the verifier allows that. In this heap none
 * may. */
static bool check_weak(const struct fixture *fixture, void *context, struct evac_error *error)
{
    const struct pause_record *record = &fixture->collector->record;
    uint64_t dead = ((struct scene *)context)->generations.weak_references / 2;
    uint64_t cleared = record->values[METRIC_CLEARED_REFERENCES];
    /* A dump has weak references of its own. */
    if (has_param(fixture->trial->params, &heap_dump_parameter))
        cleared = min_size(cleared, dead);
    if (record_or_zero(record, METRIC_DEAD_WEAK_ROOTS) != dead || cleared != dead)
        return FAIL(error, "verification failed: not exactly the dead referents were cleared");
    return true;
}

static bool check(const struct fixture *fixture, void *context, struct evac_error *error)
{
    const struct scene *scene = context;
    struct sample *sample = latest_sample(fixture->trial);
    if (sample && scene->walks_shape)
        measure_locality(fixture->heap, SHAPE_ROOT, root_count(fixture->trial->params), sample);
    return check_weak(fixture, context, error);
}

bool measure_whole_pause(struct trial *trial, bool walks_shape, struct evac_error *error)
{
    uint64_t increment = param_count(trial->params, &increment_regions_parameter);
    struct scene scene = {
        .generations = generations_of(trial->params),
        .walks_shape = walks_shape,
        .increment_regions = increment ? increment : DEFAULT_INCREMENT_REGIONS,
        .goal_ns = param_count(trial->params, &pause_goal_parameter),
    };
    AUTO_FREE struct region **tracked =
        allocate(scene.generations.tracked_count, sizeof(struct region *));
    scene.generations.tracked = tracked;
    struct repeated_pause pause = {build, check, &scene, walks_shape ? DETAIL_COPY : DETAIL_FULL};
    AUTO_FIXTURE struct fixture fixture = {0};
    return load_shape(trial, error) &&
           fixture_open(&fixture, trial, demand_of(trial->params), error) &&
           fixture_repeat(&fixture, &pause, error);
}

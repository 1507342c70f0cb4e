#include "benchmarks/whole_pause.h"

#include "benchmarks/shape_pause.h"
#include "scenes/generations.h"
#include "scenes/locality.h"
#include "trial/testbed.h"

#include <inttypes.h>
#include <stdlib.h>

static struct generations generations_of(const json_t *params)
{
    return (struct generations){
        .old_bytes = get_count(params, "old_size"),
        .live_bytes = get_count(params, "live"),
        .shape = shape_of(params),
        .card_density = get_number(params, "card_density"),
        .refined = get_number(params, "refined"),
        .code_roots = get_count(params, "code_roots"),
        .weak_references = get_count(params, "weak_refs"),
        .tracked_count = get_count(params, "old_regions") + get_count(params, "optional_regions"),
    };
}

static struct heap_demand demand_of(const json_t *params)
{
    struct generations generations = generations_of(params);
    struct heap_demand demand = shape_demand(params);
    demand.survivor_bytes = demand.mutator_bytes += generations_weak_bytes(&generations);
    demand.old_bytes = generations.old_bytes;
    demand.old_survivor_bytes = generations.tracked_count * get_count(params, "region_size") / 2;
    return demand;
}

bool resolve_whole_pause(json_t *params, const struct machine *machine, struct evac_error *error)
{
    if (!resolve_shape(params, error))
        return false;
    struct generations generations = generations_of(params);
    uint64_t regions = divide_up(generations.old_bytes / CARD_BYTES * CARD_BYTES,
                                 get_count(params, "region_size"));
    if (generations.tracked_count > regions)
        return FAIL(error, "--old-size has %" PRIu64 " regions, fewer than the %zu to be collected",
                    regions, generations.tracked_count);
    size_t holders = generations_holders(&generations);
    if (holders * NODE_BYTES > generations.live_bytes / 2)
        return FAIL(error, "%zu dirty cards and code roots need a --live of %s or more", holders,
                    show_quantity(2.0 * (double)holders * NODE_BYTES, UNIT_BYTES).text);
    if (get_count(params, "optional_regions") == 0) {
        json_object_del(params, "increment_regions");
        json_object_del(params, "pause_goal");
    }
    return resolve_heap(params, demand_of(params), machine, error);
}

uint64_t whole_pause_memory_bytes(const json_t *params)
{
    return process_bytes_for(params, demand_of(params));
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

static bool build(struct testbed *testbed, struct plan *plan, void *context)
{
    struct scene *scene = context;
    const json_t *params = testbed->trial->params;
    plan->old_regions = scene->generations.tracked;
    plan->initial_count = get_count(params, "old_regions");
    plan->optional_count = get_count(params, "optional_regions");
    plan->grant = grant;
    plan->grant_context = scene;
    if (get_text(params, "redirty"))
        plan->redirty =
            same_text(get_text(params, "redirty"), "serial") ? REDIRTY_SERIAL : REDIRTY_PARALLEL;

    struct builder builder = testbed_builder(testbed);
    if (!build_generations(&builder, &scene->generations))
        return false;
    if (get_text(params, "heap_dump"))
        note_graph(testbed->trial, testbed->heap);
    return true;
}

/* The verifier allows a dead referent to stay, as one may in general. Here none has a reason to. */
static bool check_weak(const struct testbed *testbed, void *context, struct evac_error *error)
{
    const struct pause_record *record = &testbed->collector->record;
    uint64_t dead = ((struct scene *)context)->generations.weak_references / 2;
    uint64_t cleared = record->values[METRIC_CLEARED_REFERENCES];
    if (get_text(testbed->trial->params, "heap_dump")) /* which has weak references of its own */
        cleared = min_size(cleared, dead);
    if (record_or_zero(record, METRIC_DEAD_WEAK_ROOTS) != dead || cleared != dead)
        return FAIL(error, "verification failed: not exactly the dead referents were cleared");
    return true;
}

static bool look_at_outcome(const struct testbed *testbed, void *context, struct evac_error *error)
{
    const struct scene *scene = context;
    json_t *sample = latest_sample(testbed->trial);
    if (sample && scene->walks_shape)
        measure_locality(testbed->heap, slot_load(&testbed->heap->roots.slots[SHAPE_ROOT]), sample);
    return check_weak(testbed, context, error);
}

bool measure_whole_pause(struct trial *trial, bool walks_shape, struct evac_error *error)
{
    struct scene scene = {
        .generations = generations_of(trial->params),
        .walks_shape = walks_shape,
        .increment_regions = json_object_get(trial->params, "increment_regions")
                                 ? get_count(trial->params, "increment_regions")
                                 : 4,
        .goal_ns = get_count(trial->params, "pause_goal"),
    };
    scene.generations.tracked = allocate(scene.generations.tracked_count, sizeof(struct region *));
    struct repeated_pause pause = {build, look_at_outcome, &scene,
                                   walks_shape ? DETAIL_COPY : DETAIL_FULL};
    struct testbed testbed = {0};
    bool done = load_shape(trial, error) &&
                testbed_open(&testbed, trial, demand_of(trial->params), error) &&
                testbed_repeat(&testbed, &pause, error);
    testbed_close(&testbed);
    free(scene.generations.tracked);
    return done;
}

#include "benchmarks/shape_pause.h"

#include "harness/parameters.h"
#include "harness/testbed.h"
#include "heap/roots.h"
#include "workloads/graph_profile.h"
#include "workloads/probes.h"
#include "workloads/shape.h"

#include <inttypes.h>

#define GARBAGE_BYTES (16 * KIB)

struct heap_demand shape_pause_demand(const json_t *params, uint64_t eden_bytes)
{
    uint64_t live = get_count(params, "live");
    return (struct heap_demand){.mutator_bytes = max_size(live, eden_bytes),
                                .survivor_bytes = live};
}

struct scene {
    struct shape_pause options;
    uint64_t movable_bytes;
    json_t *limits; /* for the coming sample */
    bool probe_was_wrong;
};

static bool build(struct testbed *testbed, struct plan *plan, void *context)
{
    (void)plan;
    struct scene *scene = context;
    struct trial *trial = testbed->trial;
    uint64_t live = get_count(trial->params, "live");
    if (scene->options.probes_bandwidth)
        scene->probe_was_wrong = !probe_bandwidth(testbed->heap, trial->pool, live, scene->limits);

    struct builder builder = testbed_builder(testbed);
    struct object *root = shape_named(get_text(trial->params, "shape"))->build(&builder, live);
    scene->movable_bytes = builder.allocated_bytes - builder.humongous_bytes;
    while (!builder.is_full &&
           heap_eden_bytes(testbed->heap) + GARBAGE_BYTES <= scene->options.eden_bytes)
        new_object(&builder, CLASS_BYTE_ARRAY, GARBAGE_BYTES - HEADER_BYTES);
    if (builder.is_full || !root_set_add(&testbed->heap->roots, root))
        return false;

    if (scene->options.profiles_graph && trial->fork == 0 &&
        !json_object_get(trial->reply, "graph"))
        json_object_set_new(trial->reply, "graph", profile_graph(testbed->heap));
    return true;
}

static bool check(const struct testbed *testbed, void *context, struct evac_error *error)
{
    const struct scene *scene = context;
    json_object_update(latest_sample(testbed->trial), scene->limits);
    if (scene->probe_was_wrong)
        return FAIL(error, "verification failed: the bare copy is wrong");
    const uint64_t *values = testbed->collector->record.values;
    uint64_t survived = values[METRIC_COPIED_BYTES] + values[METRIC_FAILED_BYTES];
    return survived == scene->movable_bytes ||
           FAIL(error, "verification failed: %" PRIu64 " bytes survived, of %" PRIu64, survived,
                scene->movable_bytes);
}

void warn_if_cached(struct trial *trial)
{
    uint64_t cache =
        topology_cache_bytes(trial->topology, placement_of(trial->params), trial->pool->size);
    if (get_count(trial->params, "live") <= cache)
        trial_warn(trial, "fits-in-cache",
                   "the live set fits the workers' last-level caches (%s), so memory is hardly "
                   "measured; a larger --live would",
                   show_quantity((double)cache, UNIT_BYTES).text);
}

bool measure_shape_pause(struct trial *trial, struct shape_pause options, struct evac_error *error)
{
    warn_if_cached(trial);
    struct scene scene = {.options = options, .limits = json_object()};
    struct testbed testbed;
    bool done = testbed_open(&testbed, trial, shape_pause_demand(trial->params, options.eden_bytes),
                             error) &&
                testbed_repeat(&testbed,
                               &(struct repeated_pause){build, check, &scene, DETAIL_COPY}, error);
    testbed_close(&testbed);
    json_decref(scene.limits);
    return done;
}

double sample_ns_per_object(const json_t *sample)
{
    return get_number(sample, "pause_ns") / get_number(sample, "copied_objects");
}

double sample_gb_per_second(const json_t *sample)
{
    return get_number(sample, "copied_bytes") / get_number(sample, "pause_ns");
}

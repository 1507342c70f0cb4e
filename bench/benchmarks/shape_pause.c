#include "benchmarks/shape_pause.h"

#include "heap/roots.h"
#include "model/parameters.h"
#include "scenes/dump_shape.h"
#include "scenes/graph_profile.h"
#include "scenes/probes.h"
#include "scenes/shape.h"
#include "trial/testbed.h"

#include <inttypes.h>

#define GARBAGE_BYTES (16 * KIB)

bool resolve_shape(json_t *params, struct evac_error *error)
{
    const char *path = get_text(params, "heap_dump");
    if (path)
        json_object_del(params, "shape");
    if (!same_text(get_text(params, "shape"), "list"))
        json_object_del(params, "chains");
    if (!same_text(get_text(params, "shape"), "ref-array"))
        json_object_del(params, "array_length");
    return !path || load_dump_shape(path, error);
}

const struct shape *shape_of(const json_t *params)
{
    return get_text(params, "heap_dump") ? &heap_dump_shape
                                         : shape_named(get_text(params, "shape"));
}

struct heap_demand shape_demand(const json_t *params)
{
    const char *path = get_text(params, "heap_dump");
    const struct dump_shape *dump = path ? load_dump_shape(path, &(struct evac_error){0}) : NULL;
    uint64_t live = get_count(params, "live") + (dump ? dump->room_bytes : 0);
    if (json_object_get(params, "array_length"))
        live += live / 4; /* an array, a fifth of its group, can waste as much of a region again */
    return (struct heap_demand){.mutator_bytes = live,
                                .survivor_bytes = live,
                                .outside_bytes = dump ? 2 * dump->table_bytes
                                                      : 0}; /* the fork's, and the run's */
}

bool load_shape(struct trial *trial, struct evac_error *error)
{
    const char *path = get_text(trial->params, "heap_dump");
    const struct dump_shape *dump = path ? load_dump_shape(path, error) : NULL;
    if (dump && trial->fork == 0)
        json_object_set_new(trial->reply, "dump", describe_dump(dump));
    return dump || !path;
}

void note_graph(struct trial *trial, const struct heap *heap)
{
    if (trial->fork == 0 && !json_object_get(trial->reply, "graph"))
        json_object_set_new(trial->reply, "graph", profile_graph(heap));
}

struct heap_demand shape_pause_demand(const json_t *params, uint64_t eden_bytes)
{
    struct heap_demand demand = shape_demand(params);
    demand.mutator_bytes = max_size(demand.mutator_bytes, eden_bytes);
    return demand;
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
    struct object *root = shape_of(trial->params)->build(&builder, live);
    scene->movable_bytes = builder.allocated_bytes - builder.humongous_bytes;
    while (!builder.is_full &&
           heap_eden_bytes(testbed->heap) + GARBAGE_BYTES <= scene->options.eden_bytes)
        new_object(&builder, CLASS_BYTE_ARRAY, GARBAGE_BYTES - HEADER_BYTES);
    if (builder.is_full)
        return false;
    add_root(&testbed->heap->roots, root);

    if (scene->options.profiles_graph)
        note_graph(trial, testbed->heap);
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
    /* Not all of a dump is reachable; the verifier sees to it that what is survives. */
    return survived == scene->movable_bytes || get_text(testbed->trial->params, "heap_dump") ||
           FAIL(error, "verification failed: %" PRIu64 " bytes survived, of %" PRIu64, survived,
                scene->movable_bytes);
}

void warn_if_cached(struct trial *trial)
{
    uint64_t cache =
        topology_cache_bytes(trial->topology, placement_of(trial->params), trial->pool->size);
    if (shape_pause_demand(trial->params, 0).survivor_bytes <= cache)
        trial_warn(trial, "fits-in-cache",
                   "the live set fits the workers' last-level caches (%s), so memory is hardly "
                   "measured; a larger --live would",
                   show_quantity((double)cache, UNIT_BYTES).text);
}

bool measure_shape_pause(struct trial *trial, struct shape_pause options, struct evac_error *error)
{
    if (!load_shape(trial, error))
        return false;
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

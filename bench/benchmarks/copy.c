/* One young pause that copies a whole shape: the cost of the copy loop, and how it scales. */
#include "benchmarks/benchmarks.h"

#include "harness/summary.h"
#include "harness/testbed.h"
#include "heap/roots.h"
#include "report/figure.h"
#include "workloads/shape.h"

#include <inttypes.h>
#include <stdlib.h>

static struct heap_demand demand_of(const json_t *params)
{
    return (struct heap_demand){.mutator_bytes = get_count(params, "live"),
                                .survivor_bytes = get_count(params, "live")};
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, demand_of(params));
}

struct scene {
    const json_t *params;
    struct classes classes;
    uint64_t movable_bytes;
};

static bool build(struct heap *heap, struct plan *plan, void *context)
{
    (void)plan;
    struct scene *scene = context;
    struct builder builder = {
        .heap = heap, .classes = scene->classes, .random = {get_count(scene->params, "seed")}};
    struct object *root = shape_named(get_text(scene->params, "shape"))
                              ->build(&builder, get_count(scene->params, "live"));
    scene->movable_bytes = builder.allocated_bytes - builder.humongous_bytes;
    return !builder.is_full && root_set_add(&heap->roots, root);
}

static bool check_all_survived(const struct testbed *testbed, void *context,
                               struct evac_error *error)
{
    const struct scene *scene = context;
    const uint64_t *values = testbed->collector->record.values;
    uint64_t survived = values[METRIC_COPIED_BYTES] + values[METRIC_FAILED_BYTES];
    return survived == scene->movable_bytes ||
           FAIL(error, "verification failed: %" PRIu64 " bytes survived, of %" PRIu64, survived,
                scene->movable_bytes);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    uint64_t cache =
        topology_cache_bytes(trial->topology, placement_of(trial->params), trial->pool->size);
    if (get_count(trial->params, "live") <= cache)
        trial_warn(trial, "fits-in-cache",
                   "the live set fits the workers' last-level caches (%s), so memory is hardly "
                   "measured; a larger --live would",
                   show_quantity((double)cache, UNIT_BYTES).text);

    struct scene scene = {.params = trial->params};
    struct repeated_pause pause = {build, check_all_survived, &scene, DETAIL_COPY};
    struct testbed testbed;
    bool done = testbed_open(&testbed, trial, demand_of(trial->params), error) &&
                (define_classes(testbed.heap, &scene.classes) || FAIL(error, "out of memory")) &&
                testbed_repeat(&testbed, &pause, error);
    testbed_close(&testbed);
    return done;
}

static double ns_per_object(const json_t *sample)
{
    return get_number(sample, "pause_ns") / get_number(sample, "copied_objects");
}

static double gb_per_second(const json_t *sample)
{
    return get_number(sample, "copied_bytes") / get_number(sample, "pause_ns");
}

static double instructions_per_cycle(const json_t *sample)
{
    return get_number(sample, "instructions") / get_number(sample, "cycles");
}

static void conclude(json_t *cases)
{
    summarise_speed_up(cases, "pause_ns", "speed_up", "workers", json_integer(1));
    summarise_speed_up(cases, "pause_ns", "speed_over_g1", "engine", json_string("g1"));
}

static const struct figure figures[] = {
    {
        .name = "copy-cost",
        .title = "Cost of copying, by shape and engine",
        .caption = "The whole pause, per object copied. Lower is better.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = "shape",
        .series = "engine",
        .metric = "ns_per_object",
        .y = {"ns per object"},
    },
    {
        .name = "copy-scaling",
        .title = "Scaling",
        .caption =
            "Speed-up of the whole pause over the same engine with one worker. With one worker, "
            "tuned forwards without an atomic, so its curve starts from a higher bar.",
        .kind = CHART_LINES,
        .across = "workers",
        .series = "engine",
        .metric = "speed_up",
        .x = {"workers", SCALE_DOUBLING},
        .y = {"speed-up"},
        .guide = GUIDE_IDEAL,
    },
    WASTE_FIGURE("copy-waste"),
    {0},
};

const struct benchmark copy_benchmark = {
    .name = "copy",
    .summary = "one young pause that copies a whole shape",
    .defaults =
        (const struct setting[]){
            {"shape", "all"},
            {"live", "128M"},
            {"workers", "sweep"},
            {"placement", "sweep"},
            {"engine", "all"},
            HEAP_SETTINGS("4M"),
            {"samples", "3"},
            {"forks", "5"},
            {0},
        },
    .quick = (const struct setting[]){{"live", "64M"},
                                      {"workers", "grid"},
                                      {"placement", "compact"},
                                      {"samples", "2"},
                                      {"forks", "3"},
                                      {0}},
    .full =
        (const struct setting[]){
            {"live", "128M,beyond-caches"}, {"workers", "grid,boundaries"}, {"forks", "7"}, {0}},
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"ns_per_object", UNIT_RATIO, "ns/object", "pause_ns over copied_objects",
             ns_per_object},
            {"gb_per_second", UNIT_RATIO, "GB/s", "10^9 bytes copied per second", gb_per_second},
            {"speed_up", UNIT_RATIO, "speed-up", "over the same case with one worker", NULL},
            {"speed_over_g1", UNIT_RATIO, "vs g1", "over the same case with the g1 engine", NULL},
            {"waste_fraction", UNIT_FRACTION, "waste", "used bytes that hold no copy",
             sample_waste_fraction},
            {"instructions_per_cycle", UNIT_RATIO, "IPC", "where the machine has counters",
             instructions_per_cycle},
            {"object_copy_ns", UNIT_NS, NULL, NULL, NULL},
            {"termination_ns", UNIT_NS, NULL, NULL, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = conclude,
};

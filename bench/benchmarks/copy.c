/* One young pause that copies a whole shape: the cost of the copy loop, and how it scales. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/shape_pause.h"
#include "model/samples.h"
#include "model/summary.h"
#include "render/figures/dump_figures.h"

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    if (get_text(params, "heap_dump"))
        json_object_del(params, "live");
    return resolve_shape(params, error) &&
           resolve_heap(params, shape_pause_demand(params, 0), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, shape_pause_demand(params, 0));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    return measure_shape_pause(
        trial, (struct shape_pause){.profiles_graph = get_text(trial->params, "heap_dump") != NULL},
        error);
}

static double instructions_per_cycle(const json_t *sample)
{
    return get_number(sample, "instructions") / get_number(sample, "cycles");
}

static void conclude(json_t *cases)
{
    summarise_speed_up(cases, "pause_ns", "speed_up", "workers", json_integer(1));
    summarise_speed_up(cases, "pause_ns", "speed_over_g1", "engine", json_string("g1"));
    summarise_speed_up(cases, "pause_ns", "speed_over_full_engine", "without", NULL);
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
    {
        .name = "copy-tactics",
        .title = "What each tactic is worth",
        .caption =
            "The engine's speed with one tactic switched off, over its speed with all of them. "
            "The lower the bar, the more the shape needs that tactic.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = "shape",
        .series = "without",
        .metric = "speed_over_full_engine",
        .y = {"speed without it"},
        .guide = GUIDE_ONE,
    },
    DUMP_FIGURES("copy"),
    WASTE_FIGURE("copy-waste"),
    {0},
};

const struct benchmark copy_benchmark = {
    .name = "copy",
    .summary = "one young pause that copies a whole shape",
    .defaults =
        (const struct setting[]){
            {"shape", "all"},
            {"chains", "auto"},
            {"array_length", "auto"},
            {"heap_dump", "auto"},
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
                                      {"engine", "g1,tuned"},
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
             sample_ns_per_object},
            {"gb_per_second", UNIT_RATIO, "GB/s", "10^9 bytes copied per second",
             sample_gb_per_second},
            {"speed_up", UNIT_RATIO, "speed-up", "over the same case with one worker", NULL},
            {"speed_over_g1", UNIT_RATIO, "vs g1", "over the same case with the g1 engine", NULL},
            {"speed_over_full_engine", UNIT_RATIO, "vs all on",
             "under --without: over the same case with every tactic", NULL},
            {"waste_fraction", UNIT_FRACTION, "waste", "used bytes that hold no copy",
             sample_waste_fraction},
            {"instructions_per_cycle", UNIT_RATIO, "IPC", "where the machine has counters",
             instructions_per_cycle},
            {"object_copy_ns", UNIT_NS, NULL, NULL, NULL},
            {"termination_ns", UNIT_NS, NULL, NULL, NULL},
            {"engine_memory_bytes", UNIT_BYTES, NULL,
             "the engine's queues and tables, at their largest", NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = conclude,
    .add_findings = add_dump_findings,
};

/* One young pause that copies a whole shape: the cost of the copy loop, and how it scales. */
#include "benchmarks/benchmarks.h"

#include "analysis/speed_up_bound.h"
#include "benchmarks/shape_pause.h"
#include "model/summary.h"
#include "render/figures/bound_figure.h"
#include "render/figures/dump_figures.h"
#include "render/figures/stacked_figures.h"
#include "trial/pause_sample.h"

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    if (has_param(params, &heap_dump_parameter))
        DROP_PARAMS(params, &live_parameter);
    return resolve_shape(params, error) &&
           check_roots(params, param_count(params, &live_parameter), error) &&
           resolve_heap(params, shape_pause_demand(params, 0), machine, error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, shape_pause_demand(params, 0), topology);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    bool is_dump = has_param(trial->params, &heap_dump_parameter);
    struct shape_pause options = {.profiles_graph = is_dump, .bounds_speed_up = true};
    return measure_shape_pause(trial, options, error);
}

static void add_findings(const struct cases *cases, struct texts *findings)
{
    add_bound_findings(cases, findings);
    add_dump_findings(cases, findings);
}

static DEFINE_METRIC(instructions_per_cycle, "where the machine has counters",
                     .quotient = {&instructions_metric, &cycles_metric});

static void plot_if_layouts_vary(struct chart *chart, const struct plotted_case *plotted)
{
    if (has_param(plotted->varying, &layout_parameter))
        chart_add(chart, plotted->position,
                  case_estimate(plotted->one_case, plotted->figure->metric));
}

static const struct figure figures[] = {
    {
        .name = "copy-cost",
        .title = "Cost of copying, by shape and engine",
        .caption = "The whole pause, per object copied. Lower is better.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = &shape_parameter,
        .series = &engine_parameter,
        .metric = &ns_per_object_metric,
        .y = {"ns per object"},
    },
    {
        .name = "copy-layouts",
        .title = "The pause, by layout",
        .caption = "Every layout has the same objects. Lower is better.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = &shape_parameter,
        .series = &layout_parameter,
        .metric = PAUSE_METRIC(PAUSE_NS),
        .plot = plot_if_layouts_vary,
        .y = {"ms", SCALE_LINEAR, 1e6},
    },
    {
        .name = "copy-scaling",
        .title = "Scaling",
        .caption =
            "Speed-up of the whole pause over the same engine with one worker. With one worker, "
            "tuned forwards without an atomic, so its curve starts from a higher bar.",
        .kind = CHART_LINES,
        .across = &workers_parameter,
        .series = &engine_parameter,
        .metric = &speed_up_metric,
        .x = {"workers", SCALE_DOUBLING},
        .y = {"speed-up"},
        .leads_high = true,
        .guide = GUIDE_IDEAL,
    },
    BOUND_FIGURE("copy-bound", NULL, &speed_up_metric),
    {
        .name = "copy-tactics",
        .title = "What each tactic is worth",
        .caption =
            "The engine's speed with one tactic switched off, over its speed with all of them. "
            "The lower the bar, the more the shape needs that tactic.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = &shape_parameter,
        .series = &without_parameter,
        .metric = &speed_over_full_engine_metric,
        .y = {"speed without it"},
        .guide = GUIDE_ONE,
    },
    DUMP_FIGURES("copy"),
    WASTE_FIGURE("copy-waste"),
    DESTINATIONS_FIGURE("copy-nodes"),
    {0},
};

const struct benchmark copy_benchmark = {
    .name = "copy",
    .summary = "one young pause that copies a whole shape",
    .defaults =
        (const struct setting[]){
            {&shape_parameter, "all"},
            {&roots_parameter, "auto"},
            {&chains_parameter, "auto"},
            {&array_length_parameter, "auto"},
            {&heap_dump_parameter, "auto"},
            {&live_parameter, "128M"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "sweep"},
            {&engine_parameter, "all"},
            HEAP_SETTINGS("4M"),
            {&samples_parameter, "3"},
            {&forks_parameter, "5"},
            {0},
        },
    .quick = SETTINGS({&live_parameter, "64M"}, {&workers_parameter, "grid"},
                      {&placement_parameter, "compact"}, {&engine_parameter, "g1,tuned"},
                      {&samples_parameter, "1"}, {&forks_parameter, "2"}),
    .full = SETTINGS({&live_parameter, "128M,beyond-caches"},
                     {&workers_parameter, "grid,boundaries"}, {&forks_parameter, "7"}),
    .counted = SETTINGS({&live_parameter, "2M"}),
    .counted_quick = SETTINGS({&shape_parameter, "ref-array"}),
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&ns_per_object_metric, "ns/object"},
            {&gb_per_second_metric, "GB/s"},
            {&speed_up_metric, "speed-up"},
            {&speed_up_bound_at_256_metric, "bound at 256"},
            {&speed_over_g1_metric, "vs g1"},
            {&speed_over_wide_metric, "vs wide"},
            {&speed_over_full_engine_metric, "vs all on"},
            {&waste_fraction_metric, "waste"},
            {&instructions_per_cycle_metric, "IPC"},
            {PAUSE_METRIC(OBJECT_COPY_NS), NULL},
            {PAUSE_METRIC(TERMINATION_NS), NULL},
            {&engine_memory_bytes_metric, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .speed_ups = PAUSE_SPEED_UPS,
    .conclude = bound_speed_ups,
    .add_findings = add_findings,
};

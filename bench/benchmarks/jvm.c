/* Our engines and a real JVM's collectors, taking turns on the same graphs. */
#include "benchmarks/benchmarks.h"

#include "analysis/jvm_ranking.h"
#include "benchmarks/shape_pause.h"
#include "jvm/java.h"
#include "jvm/twin.h"
#include "model/summary.h"
#include "render/figures/figure.h"

/* Below this, the JVM's own objects and fixed costs would be a large part of its pause. */
#define LEAST_LIVE_BYTES (4 * MIB)
/* Compressed references cannot reach further. */
#define LARGEST_COMPRESSED_HEAP (31 * GIB)

static struct heap_demand demand_of(const struct params *params)
{
    return shape_pause_demand(params, twin_eden_bytes(params));
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    if (param_count(params, &live_parameter) < LEAST_LIVE_BYTES)
        return FAIL(error, "--live: a JVM needs 4M or more, to drown its own objects");
    if (!runs_on_hotspot(params)) {
        DROP_PARAMS(params, &collector_parameter, &references_parameter, &java_parameter);
        return resolve_heap(params, demand_of(params), machine, error);
    }
    drop_engine(params);
    if (param_choice(params, &collector_parameter) == COLLECTOR_SERIAL)
        set_param(params, &workers_parameter, number_value(1));
    if (param_choice(params, &references_parameter) == REFERENCES_COMPRESSED &&
        twin_heap_bytes(params) > LARGEST_COMPRESSED_HEAP)
        return FAIL(error, "compressed references cannot span this heap; give --references wide");
    return java_check(params, error) && resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const struct params *params)
{
    return runs_on_hotspot(params) ? twin_heap_bytes(params) / 8 * 9 + 128 * MIB
                                   : process_bytes_for(params, demand_of(params));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    if (runs_on_hotspot(trial->params))
        return twin_measure(trial, error);
    return measure_shape_pause(
        trial, (struct shape_pause){.eden_bytes = twin_eden_bytes(trial->params)}, error);
}

static bool is_ours(const struct bench_case *one_case)
{
    return !runs_on_hotspot(&one_case->params);
}

static bool has_wide_references(const struct bench_case *one_case)
{
    return param_choice(&one_case->params, &references_parameter) != REFERENCES_COMPRESSED;
}

static bool has_real_g1(const struct bench_case *one_case)
{
    return !isnan(case_median(one_case, &real_g1_pause_ns_metric));
}

/* A row for each of our engines and each of the JVM's collectors. */
static void plot_pauses(struct chart *chart, const struct plotted_case *plotted)
{
    parameter_list in_row = PARAMETERS(&engine_parameter, &scan_order_parameter, &without_parameter,
                                       &collector_parameter, &java_parameter, &workers_parameter);
    struct params row_naming = {0}, panel_naming = *plotted->varying;
    for (parameter_list listed = in_row; *listed; listed++)
        set_param(&row_naming, *listed, AUTO_VALUE);
    DROP_PARAMS(&panel_naming, &runtime_parameter, &references_parameter);

    const struct bench_case *one_case = plotted->one_case;
    bool is_hotspot = runs_on_hotspot(&one_case->params);
    const char *name = describe_case(one_case, &row_naming, NULL);
    if (plotted->position.variant)
        append_text(&name, ", ", "%s", plotted->position.variant);
    struct position position = {
        .panel = describe_case(one_case, &panel_naming, in_row),
        .series = is_hotspot ? "HotSpot" : "evacbench",
        .tick = is_hotspot ? format_text("HotSpot %s", name) : name,
        .x = NAN,
    };
    double median = case_median(one_case, PAUSE_METRIC(PAUSE_NS));
    chart_add(chart, position, (struct estimate){.value = median, .low = 0, .high = median});
}

static void plot_against_real_g1(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    position.x = case_median(plotted->one_case, &real_g1_pause_ns_metric);
    chart_add(chart, position, case_estimate(plotted->one_case, PAUSE_METRIC(PAUSE_NS)));
}

#define SPEED_FIGURE(file_name, speed, layout)                                                     \
    {                                                                                              \
        .name = (file_name), .title = "Against HotSpot's best collector, " layout,                 \
        .caption = "Whole pause against whole pause: the JVM's fastest collector for the shape, "  \
                   "with at most as many workers, over ours. Above the line, ours is faster.",     \
        .kind = CHART_BARS, .columns = 1, .across = &shape_parameter, .series = &engine_parameter, \
        .accepts = is_ours, .metric = (speed), .y = {"times as fast"}, .guide = GUIDE_ONE,         \
    }

static const struct figure figures[] = {
    SPEED_FIGURE("jvm-speed", &speed_over_jvm_metric, "with equal object sizes"),
    SPEED_FIGURE("jvm-speed-compressed", &speed_over_compressed_jvm_metric,
                 "with its compressed references"),
    {
        .name = "jvm-pauses",
        .title = "Every contender's pause, with equal object sizes",
        .caption = "Medians over the forks. Shorter is better.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .accepts = has_wide_references,
        .plot = plot_pauses,
        .x = {"ms", SCALE_LINEAR, 1e6},
    },
    {
        .name = "jvm-fidelity",
        .title = "The g1 engine against the real G1, with equal object sizes",
        .caption = "A perfect stand-in would lie on the diagonal.",
        .kind = CHART_SCATTER,
        .series = &shape_parameter,
        .accepts = has_real_g1,
        .plot = plot_against_real_g1,
        .x = {"HotSpot G1 (ms)", SCALE_LOG, 1e6},
        .y = {"g1 engine (ms)", SCALE_LOG, 1e6},
        .guide = GUIDE_IDEAL,
    },
    {0},
};

const struct benchmark jvm_benchmark = {
    .name = "jvm",
    .summary = "our engines against a real JVM's collectors, on the same graphs",
    .defaults =
        (const struct setting[]){
            {&shape_parameter, "all"},
            {&live_parameter, "128M"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "compact"},
            {&runtime_parameter, "all"},
            {&engine_parameter, "all"},
            {&java_parameter, "auto"},
            {&references_parameter, "all"},
            {&collector_parameter, "all"},
            {&pages_parameter, "huge"},
            {&region_size_parameter, "4M"},
            {&seed_parameter, "1"},
            {&samples_parameter, "2"},
            {&forks_parameter, "5"},
            {0},
        },
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {PAUSE_METRIC(COPIED_BYTES), "copied"},
            {&speed_over_jvm_metric, "vs wide"},
            {&speed_over_compressed_jvm_metric, "vs compressed"},
            {&time_over_real_g1_metric, "time/G1 wide"},
            {&fastest_over_jvm_metric, NULL},
            {&fastest_over_compressed_jvm_metric, NULL},
            {&real_g1_pause_ns_metric, NULL},
            {0},
        },
    .figures = figures,
    .needs_folder = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = rank_against_jvms,
    .add_findings = add_ranking_findings,
};

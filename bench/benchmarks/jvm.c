/* Our engines and a real JVM's collectors, taking turns on the same graphs. */
#include "benchmarks/benchmarks.h"

#include "analysis/jvm_ranking.h"
#include "benchmarks/shape_pause.h"
#include "jvm/java.h"
#include "jvm/twin.h"
#include "model/summary.h"
#include "render/figures/figure.h"
#include "render/table.h"

/* Below this, the JVM's own objects and fixed costs would be a large part of its pause. */
#define LEAST_LIVE_BYTES (4 * MIB)

static struct heap_demand demand_of(const struct params *params)
{
    return shape_pause_demand(params, twin_eden_bytes(params));
}

/* In the place that it has when given, as exports name a case by its parameters in order. */
static void insert_references(struct params *params, enum references references)
{
    struct params ordered = {0};
    FOR_EACH (param, *params) {
        if (param->parameter == &collector_parameter)
            set_param(&ordered, &references_parameter,
                      choice_value(&references_parameter, references));
        set_param(&ordered, param->parameter, param->value);
    }
    *params = ordered;
}

/* A JVM's case always has `references`. If they were given, they decide its layout. */
static void resolve_references(struct params *params)
{
    if (!has_param(params, &references_parameter)) {
        bool is_wide = layout_of(params).kind == LAYOUT_WIDE;
        insert_references(params, is_wide ? REFERENCES_WIDE : REFERENCES_COMPRESSED);
    } else if (has_param(params, &jdk_parameter)) {
        set_param(params, &layout_parameter, param_value(params, &references_parameter));
    } else {
        DROP_PARAMS(params, &layout_parameter);
    }
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    if (param_count(params, &live_parameter) < LEAST_LIVE_BYTES)
        return FAIL(error, "--live: a JVM needs 4M or more, to drown its own objects");
    if (!runs_on_hotspot(params)) {
        DROP_PARAMS(params, &collector_parameter, &references_parameter, &java_parameter);
        return resolve_heap(params, demand_of(params), machine, error);
    }
    struct value release = param_value(params, &jdk_parameter);
    drop_engine(params);
    if (!is_auto(release)) /* to find our cases of that release, and to check the JVM's */
        set_param(params, &jdk_parameter, release);
    if (param_choice(params, &collector_parameter) == COLLECTOR_SERIAL)
        set_param(params, &workers_parameter, number_value(1));
    if (!resolve_heap(params, demand_of(params), machine, error))
        return false;
    resolve_references(params);
    return java_check(params, twin_heap_bytes(params), error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    return runs_on_hotspot(params) ? twin_heap_bytes(params) / 8 * 9 + 128 * MIB
                                   : process_bytes_for(params, demand_of(params), topology);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    if (runs_on_hotspot(trial->params))
        return twin_measure(trial, error);
    return measure_shape_pause(
        trial, (struct shape_pause){.eden_bytes = twin_eden_bytes(trial->params)}, error);
}

/* A JVM's case may have only `references`. */
static void add_cells(const struct bench_case *one_case, struct table *table)
{
    table_set_cell(table, "layout", case_layout_name(one_case));
}

static bool is_ours(const struct bench_case *one_case)
{
    return !runs_on_hotspot(&one_case->params);
}

static bool has_real_g1(const struct bench_case *one_case)
{
    return !isnan(case_median(one_case, &real_g1_pause_ns_metric));
}

/* A panel for each graph and layout, with a row for each engine and each collector. */
static void plot_pauses(struct chart *chart, const struct plotted_case *plotted)
{
    struct params row_naming = {0}, panel_naming = {0};
    for (parameter_list always =
             PARAMETERS(&engine_parameter, &collector_parameter, &workers_parameter);
         *always; always++)
        set_param(&row_naming, *always, AUTO_VALUE);
    FOR_EACH (param, *plotted->varying)
        set_param(is_listed(jvm_shared_parameters, param->parameter) ? &panel_naming : &row_naming,
                  param->parameter, AUTO_VALUE);
    DROP_PARAMS(&row_naming, &runtime_parameter, &references_parameter, &layout_parameter);

    const struct bench_case *one_case = plotted->one_case;
    bool is_hotspot = runs_on_hotspot(&one_case->params);
    const char *name = describe_case(one_case, &row_naming, NULL);
    if (plotted->position.variant)
        append_text(&name, ", ", "%s", plotted->position.variant);
    const char *panel = describe_case(one_case, &panel_naming, NULL);
    append_text(&panel, ", ", "%s", case_layout_name(one_case));
    struct position position = {
        .panel = panel,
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
    SPEED_FIGURE("jvm-speed", &speed_over_jvm_metric, "in the same layout"),
    SPEED_FIGURE("jvm-speed-compressed", &speed_over_compressed_jvm_metric,
                 "with its compressed references"),
    {
        .name = "jvm-pauses",
        .title = "Every contender's pause, layout by layout",
        .caption = "Medians over the forks. Shorter is better.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .plot = plot_pauses,
        .x = {"ms", SCALE_LINEAR, 1e6},
    },
    {
        .name = "jvm-fidelity",
        .title = "The g1 engine against the real G1, in the same layout",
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

/* Unless the user chooses, the sweep has every layout that the JVM has. */
static const struct study studies[] = {
    {"compressed",
     SETTINGS({&layout_parameter, "compressed"}, {&references_parameter, "compressed"})},
    {"compact", SETTINGS({&layout_parameter, "compact"})},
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
            {&references_parameter, "auto"},
            {&collector_parameter, "all"},
            {&pages_parameter, "huge"},
            {&region_size_parameter, "4M"},
            {&seed_parameter, "1"},
            {&samples_parameter, "2"},
            {&forks_parameter, "5"},
            {0},
        },
    .why_not_counted = "it runs a JVM",
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {PAUSE_METRIC(COPIED_BYTES), "copied"},
            {&speed_over_jvm_metric, "vs JVM"},
            {&speed_over_compressed_jvm_metric, "vs compressed"},
            {&time_over_real_g1_metric, "time/G1"},
            {&copied_over_kernel_metric, "bytes/ours"},
            {&fastest_over_jvm_metric, NULL},
            {&fastest_over_compressed_jvm_metric, NULL},
            {&real_g1_pause_ns_metric, NULL},
            {0},
        },
    .studies = studies,
    .key_metrics =
        (const struct column[]){
            {&speed_over_jvm_metric, "Speed over the JVM's best collector"},
            {&time_over_real_g1_metric, "The g1 engine's pause over the real G1's"},
            {0},
        },
    .figures = figures,
    .needs_folder = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .can_study = java_has_layout,
    .conclude = rank_against_jvms,
    .warn_of_summary = warn_if_bytes_differ,
    .add_cells = add_cells,
    .add_findings = add_ranking_findings,
};

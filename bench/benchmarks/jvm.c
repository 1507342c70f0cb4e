/* Our engines and a real JVM's collectors, taking turns on the same graphs. */
#include "benchmarks/benchmarks.h"

#include "analysis/standings.h"
#include "benchmarks/shape_pause.h"
#include "jvm/java.h"
#include "jvm/twin.h"
#include "model/summary.h"
#include "render/figures/figure.h"

#include <stdlib.h>

/* Below this, the JVM's own objects and fixed costs would be a large part of its pause. */
#define LEAST_LIVE_BYTES (4 * MIB)
/* Compressed references cannot reach further. */
#define LARGEST_COMPRESSED_HEAP (31 * GIB)

struct name runtime_names(size_t index)
{
    static const struct name names[] = {
        {"kernel", "an --engine of ours"}, {"hotspot", "a --collector of a real JVM"}, {0}};
    return names[index];
}

static bool is_hotspot(const json_t *params)
{
    return same_text(get_text(params, "runtime"), "hotspot");
}

static struct heap_demand demand_of(const json_t *params)
{
    return shape_pause_demand(params, twin_eden_bytes(params));
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    if (get_count(params, "live") < LEAST_LIVE_BYTES)
        return FAIL(error, "--live: a JVM needs 4M or more, to drown its own objects");
    if (!is_hotspot(params)) {
        drop_parameters(params, (const char *[]){"collector", "references", "java", NULL});
        return resolve_heap(params, demand_of(params), machine, error);
    }
    drop_engine(params);
    if (same_text(get_text(params, "collector"), "serial"))
        set_count(params, "workers", 1);
    if (same_text(get_text(params, "references"), "compressed") &&
        twin_heap_bytes(params) > LARGEST_COMPRESSED_HEAP)
        return FAIL(error, "compressed references cannot span this heap; give --references wide");
    return java_check(params, error) && resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return is_hotspot(params) ? twin_heap_bytes(params) / 8 * 9 + 128 * MIB
                              : process_bytes_for(params, demand_of(params));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    if (is_hotspot(trial->params))
        return twin_measure(trial, error);
    return measure_shape_pause(
        trial, (struct shape_pause){.eden_bytes = twin_eden_bytes(trial->params)}, error);
}

static bool is_ours(const json_t *one_case)
{
    return !is_hotspot(params_of(one_case));
}

static bool has_wide_references(const json_t *one_case)
{
    return !same_text(get_text(params_of(one_case), "references"), "compressed");
}

static bool has_real_g1(const json_t *one_case)
{
    return !isnan(case_estimate(one_case, "real_g1_pause_ns").median);
}

/* A row for each contender, whichever side it is on. */
static void plot_contenders(struct chart *chart, const struct plotted_case *plotted)
{
    const json_t *params = params_of(plotted->one_case);
    json_t *keys = json_pack("{sb sb sb sb sb sb}", "engine", true, "scan_order", true, "without",
                             true, "collector", true, "java", true, "workers", true);
    json_t *others = json_copy(plotted->varying);
    drop_parameters(others, (const char *[]){"runtime", "engine", "without", "scan_order",
                                             "collector", "java", "workers", "references", NULL});
    char *contender = describe_case(plotted->one_case, keys, NULL, NULL);
    char *panel = describe_case(plotted->one_case, others, NULL, NULL);
    if (plotted->position.variant)
        append_text(&contender, ", ", "%s", plotted->position.variant);
    char *row = format_text("%s%s", is_hotspot(params) ? "HotSpot " : "", contender);
    double median = case_estimate(plotted->one_case, "pause_ns").median;
    chart_add(
        chart,
        (struct position){panel, is_hotspot(params) ? "HotSpot" : "evacbench", NULL, row, NAN},
        (struct point){median, 0, median});
    free(contender);
    free(panel);
    free(row);
    json_decref(keys);
    json_decref(others);
}

static void plot_against_real_g1(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    position.x = case_estimate(plotted->one_case, "real_g1_pause_ns").median;
    chart_add(chart, position, point_of(case_estimate(plotted->one_case, "pause_ns")));
}

#define RIVALRY_FIGURE(file_name, key, layout)                                                    \
    {                                                                                             \
        .name = (file_name), .title = "Against HotSpot's best collector, " layout,                \
        .caption = "Whole pause against whole pause: the JVM's fastest collector for the shape, " \
                   "with at most as many workers, over ours. Above the line, ours is faster.",    \
        .kind = CHART_BARS, .columns = 1, .across = "shape", .series = "engine",                  \
        .accepts = is_ours, .metric = (key), .y = {"times as fast"}, .guide = GUIDE_ONE,          \
    }

static const struct figure figures[] = {
    RIVALRY_FIGURE("jvm-speed", "speed_over_jvm", "with equal object sizes"),
    RIVALRY_FIGURE("jvm-speed-compressed", "speed_over_compressed_jvm",
                   "with its compressed references"),
    {
        .name = "jvm-pauses",
        .title = "Every contender's pause, with equal object sizes",
        .caption = "Medians over the forks. Shorter is better.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .accepts = has_wide_references,
        .plot = plot_contenders,
        .x = {"ms", SCALE_LINEAR, 1e6},
    },
    {
        .name = "jvm-fidelity",
        .title = "The g1 engine against the real G1, with equal object sizes",
        .caption = "A perfect stand-in would lie on the diagonal.",
        .kind = CHART_SCATTER,
        .series = "shape",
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
            {"shape", "all"},
            {"live", "128M"},
            {"workers", "sweep"},
            {"placement", "compact"},
            {"runtime", "all"},
            {"engine", "all"},
            {"without", "auto"},
            ENGINE_SETTINGS,
            {"java", "auto"},
            {"references", "all"},
            {"collector", "all"},
            {"pages", "huge"},
            {"region_size", "4M"},
            {"seed", "1"},
            {"samples", "2"},
            {"forks", "5"},
            {0},
        },
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"copied_bytes", UNIT_BYTES, "copied", NULL, NULL},
            {"speed_over_jvm", UNIT_RATIO, "vs wide",
             "over the JVM's best collector, with equal object sizes", NULL},
            {"speed_over_compressed_jvm", UNIT_RATIO, "vs compressed",
             "the same, with its compressed references", NULL},
            {"time_over_real_g1", UNIT_RATIO, "time/G1 wide",
             "the g1 engine's pause over the real G1's", NULL},
            {"fastest_over_jvm", UNIT_RATIO, NULL, "speed_over_jvm, between the fastest samples",
             NULL},
            {"fastest_over_compressed_jvm", UNIT_RATIO, NULL,
             "the same, with compressed references", NULL},
            {"real_g1_pause_ns", UNIT_NS, NULL, "beside the g1 engine: the real G1's pause", NULL},
            {0},
        },
    .figures = figures,
    .needs_folder = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = rank_against_jvms,
    .add_findings = add_standings,
};

/* OpenJ9's way of copying beside the others on one heap, and every path that its counters count. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/whole_pause.h"
#include "model/samples.h"
#include "model/summary.h"
#include "render/figures/figure.h"
#include "trial/heap_setup.h"

#include <stdlib.h>

static bool measure(struct trial *trial, struct evac_error *error)
{
    return measure_whole_pause(trial, true, error);
}

static double stall_fraction(const json_t *sample)
{
    double workers = (double)json_array_size(
        json_object_get(json_object_get(sample, "per_worker"), "object_copy_ns"));
    return get_number(json_object_get(sample, "copy_forward"), "total_stall_time_ns") / workers /
           get_number(sample, "pause_ns");
}

static void add_findings(const json_t *cases, json_t *findings)
{
    json_t *alive = json_object(), *one_case, *sample, *value;
    const char *key;
    size_t i, j;
    json_array_foreach (cases, i, one_case)
        json_array_foreach (samples_of(one_case), j, sample)
            json_object_foreach (json_object_get(sample, "copy_forward"), key, value)
                json_object_set(
                    alive, key,
                    json_boolean(get_flag(alive, key) || json_integer_value(value) != 0));
    char *idle = NULL;
    json_object_foreach (alive, key, value)
        if (!json_is_true(value))
            append_text(&idle, ", ", "%s", key);
    if (json_object_size(alive) > 0)
        json_array_append_new(
            findings, idle ? json_sprintf("Counters that stayed 0 in these cases: %s.", idle)
                           : json_string("Every copy-forward counter moved in some sample."));
    free(idle);
    json_decref(alive);
}

static bool is_comparison(const json_t *one_case)
{
    return !get_text(one_case, "study");
}

static bool has_stalls(const json_t *one_case)
{
    return json_object_get(json_array_get(samples_of(one_case), 0), "copy_forward") != NULL;
}

/* A series for each engine and order. */
static void plot_by_contender(struct chart *chart, const struct plotted_case *plotted)
{
    const json_t *params = params_of(plotted->one_case);
    json_t *others = json_copy(plotted->varying);
    json_object_del(others, "scan_order");
    char *panel = describe_case(plotted->one_case, others, "shape", "engine");
    struct position position = plotted->position;
    position.panel = panel;
    position.series =
        or_empty(get_text(params, get_text(params, "scan_order") ? "scan_order" : "engine"));
    chart_add(chart, position, point_of(case_estimate(plotted->one_case, plotted->figure->metric)));
    free(panel);
    json_decref(others);
}

static void plot_stalls(struct chart *chart, const struct plotted_case *plotted)
{
    static const struct part parts[] = {
        {"waiting for work", .keys = {"copy_forward.work_stall_time_ns"}},
        {"waiting for the end", .keys = {"copy_forward.complete_stall_time_ns"}},
        {"abort barrier", .keys = {"copy_forward.abort_stall_time_ns"}},
        {"mark barriers", .keys = {"copy_forward.mark_stall_time_ns"}},
        {"irrs barrier", .keys = {"copy_forward.irrs_stall_time_ns"}},
        {"sync barriers", .keys = {"copy_forward.sync_stall_time_ns"}},
        {0},
    };
    plot_parts(chart, plotted, parts, NULL);
}

#define COMPARISON_FIGURE(file_name, heading, key, label, unit, text)                             \
    {                                                                                             \
        .name = (file_name), .title = (heading),                                                  \
        .caption = text " The four orders are copy-forward's.", .kind = CHART_BARS, .columns = 1, \
        .across = "shape", .accepts = is_comparison, .metric = (key), .plot = plot_by_contender,  \
        .y = {(label), SCALE_LINEAR, (unit)},                                                     \
    }

static const struct figure figures[] = {
    COMPARISON_FIGURE("copy-forward-time", "The pause, by engine and scan order", "pause_ns", "ms",
                      1e6, "Lower is better."),
    COMPARISON_FIGURE("copy-forward-waste", "Waste, by engine and scan order", "waste_fraction",
                      "% of used bytes", 0.01, "Used bytes that hold no copy."),
    COMPARISON_FIGURE("copy-forward-lines", "Parent and child on one cache line",
                      "same_line_fraction", "% of edges", 0.01,
                      "After the pause, along a depth-first walk of the shape. Higher is better."),
    COMPARISON_FIGURE("copy-forward-pages", "Parent and child on one 4 KiB page",
                      "same_page_fraction", "% of edges", 0.01,
                      "After the pause, along a depth-first walk of the shape. Higher is better."),
    COMPARISON_FIGURE("copy-forward-walk", "A later walk of the shape", "walk_ns", "ms", 1e6,
                      "One thread, depth first, just after the pause. Lower is better."),
    {
        .name = "copy-forward-stalls",
        .title = "Where copy-forward's workers stall",
        .caption = "Summed over the workers, as means over the samples. The abort barrier follows "
                   "every drain loop, with or without an abort.",
        .kind = CHART_SEGMENTS,
        .accepts = has_stalls,
        .x = {"ms", SCALE_LINEAR, 1e6},
        .plot = plot_stalls,
    },
    {0},
};

#define STUDY(name, shape, order, ...)                                                        \
    {                                                                                         \
        name, (const struct setting[])                                                        \
        {                                                                                     \
            {"shape", shape}, {"scan_order", order}, {"engine", "copy-forward"}, __VA_ARGS__, \
            {                                                                                 \
                0                                                                             \
            }                                                                                 \
        }                                                                                     \
    }

static const struct study studies[] = {
    STUDY("mixed", "list", "hot-fields", {"old_regions", "8"}),
    STUDY("promotion", "hashmap", "hot-fields", {"tenuring", "0"}),
    STUDY("abort", "ref-array", "hot-fields", {"old_regions", "8"}, {"fail_rate", "0.9"}),
    STUDY("hybrid", "ref-array", "hot-fields", {"marked_share", "0.5"}, {"kept_regions", "all"}),
    STUDY("packet overflow", "graph", "depth-first", {"packet_limit", "8"}),
    STUDY("cache overflow", "tree", "breadth-first", {"cache_limit", "4"}),
    STUDY("expansion", "tree", "hot-fields", {"initial_heap", "1M"}),
    {0},
};

const struct benchmark copy_forward_benchmark = {
    .name = "copy-forward",
    .summary = "OpenJ9's engine and its scan orders beside the others: time, waste and locality",
    .defaults =
        (const struct setting[]){
            {"shape", "tree,tree-shuffled,ref-array,hashmap"},
            {"live", "64M"},
            {"old_size", "32M"},
            WHOLE_PAUSE_SETTINGS,
            {"workers", "all"},
            {"placement", "compact"},
            {"engine", "all"},
            {"scan_order", "all"},
            HEAP_SETTINGS("4M"),
            {"samples", "2"},
            {"forks", "3"},
            {0},
        },
    .studies = studies,
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"stall_fraction", UNIT_FRACTION, "stalled",
             "the mean worker's total stall time, over pause_ns", stall_fraction},
            {"waste_fraction", UNIT_FRACTION, "waste", "used bytes that hold no copy",
             sample_waste_fraction},
            {"same_line_fraction", UNIT_FRACTION, "same line",
             "edges of the shape that stay on one cache line", NULL},
            {"same_page_fraction", UNIT_FRACTION, "same page", "and on one 4 KiB page", NULL},
            {"walk_ns", UNIT_NS, "walk", "a depth-first walk of the shape after the pause", NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve_whole_pause,
    .memory_bytes = whole_pause_memory_bytes,
    .measure = measure,
    .add_findings = add_findings,
};

/* OpenJ9's copy-forward against the other engines, with studies that move each of its counters. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/whole_pause.h"
#include "engine/copy_forward/statistics.h"
#include "model/summary.h"
#include "render/figures/stacked_figures.h"
#include "scenes/locality.h"

static bool measure(struct trial *trial, struct evac_error *error)
{
    return measure_whole_pause(trial, true, error);
}

static const struct metric *statistic_metric(enum statistic statistic)
{
    return engine_counter_metric(&copy_forward_engine, statistic);
}

static double stall_fraction(const struct sample *sample)
{
    const struct numbers *workers = sample_per_worker(sample, PAUSE_METRIC(OBJECT_COPY_NS));
    if (!workers)
        return NAN;
    return sample_value(sample, statistic_metric(STAT_TOTAL_STALL_TIME_NS)) /
           (double)workers->count / sample_value(sample, PAUSE_METRIC(PAUSE_NS));
}

static DEFINE_METRIC(stall_fraction, "the mean worker's total stall time, over pause_ns",
                     .derive = stall_fraction);

/* NaN if no sample has the metric. */
static double largest_value(const struct cases *cases, const struct metric *metric)
{
    double largest = NAN;
    FOR_EACH_VALUE (one_case, *cases)
        FOR_EACH (sample, one_case->samples)
            largest = fmax(largest, sample_value(sample, metric));
    return largest;
}

static void add_findings(const struct cases *cases, struct texts *findings)
{
    const char *idle = NULL;
    bool has_counters = false;
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        double largest = largest_value(cases, statistic_metric(statistic));
        has_counters |= !isnan(largest);
        if (largest == 0)
            append_text(&idle, ", ", "%s", copy_forward_engine.counters[statistic].name);
    }
    if (idle)
        APPEND(*findings, format_text("Counters that stayed 0 in these cases: %s.", idle));
    else if (has_counters)
        APPEND(*findings, "Every copy-forward counter moved in some sample.");
}

static bool is_comparison(const struct bench_case *one_case)
{
    return !one_case->study;
}

static bool has_stalls(const struct bench_case *one_case)
{
    return !isnan(case_median(one_case, statistic_metric(STAT_TOTAL_STALL_TIME_NS)));
}

/* A series for each scan order, and for each engine that has none. */
static void plot_by_scan_order(struct chart *chart, const struct plotted_case *plotted)
{
    const struct bench_case *one_case = plotted->one_case;
    const char *order = param_text(&one_case->params, &scan_order_parameter);
    struct position position = plotted->position;
    position.panel =
        describe_case(one_case, plotted->varying,
                      PARAMETERS(&shape_parameter, &engine_parameter, &scan_order_parameter));
    position.series = order ? order : or_empty(param_text(&one_case->params, &engine_parameter));
    chart_add(chart, position, case_estimate(one_case, plotted->figure->metric));
}

static void plot_stalls(struct chart *chart, const struct plotted_case *plotted)
{
    const struct part parts[] = {
        {"waiting for work", .metrics = {statistic_metric(STAT_WORK_STALL_TIME_NS)}},
        {"waiting for the end", .metrics = {statistic_metric(STAT_COMPLETE_STALL_TIME_NS)}},
        {"abort barrier", .metrics = {statistic_metric(STAT_ABORT_STALL_TIME_NS)}},
        {"mark barriers", .metrics = {statistic_metric(STAT_MARK_STALL_TIME_NS)}},
        {"irrs barrier", .metrics = {statistic_metric(STAT_IRRS_STALL_TIME_NS)}},
        {"sync barriers", .metrics = {statistic_metric(STAT_SYNC_STALL_TIME_NS)}},
        {0},
    };
    plot_parts(chart, plotted, parts, NULL);
}

#define COMPARISON_FIGURE(file_name, heading, shown, label, unit, text, is_gain)                   \
    {                                                                                              \
        .name = (file_name), .title = (heading),                                                   \
        .caption = text " The four orders are copy-forward's.", .kind = CHART_BARS, .columns = 1,  \
        .across = &shape_parameter, .accepts = is_comparison, .metric = (shown),                   \
        .plot = plot_by_scan_order, .y = {(label), SCALE_LINEAR, (unit)}, .leads_high = (is_gain), \
    }

static const struct figure figures[] = {
    COMPARISON_FIGURE("copy-forward-time", "The pause, by engine and scan order",
                      PAUSE_METRIC(PAUSE_NS), "ms", 1e6, "Lower is better.", false),
    COMPARISON_FIGURE("copy-forward-waste", "Waste, by engine and scan order",
                      &waste_fraction_metric, "% of used bytes", 0.01,
                      "Used bytes that hold no copy.", false),
    COMPARISON_FIGURE("copy-forward-lines", "Parent and child on one cache line",
                      &same_line_fraction_metric, "% of edges", 0.01,
                      "After the pause, along a depth-first walk of the shape. Higher is better.",
                      true),
    COMPARISON_FIGURE("copy-forward-pages", "Parent and child on one 4 KiB page",
                      &same_page_fraction_metric, "% of edges", 0.01,
                      "After the pause, along a depth-first walk of the shape. Higher is better.",
                      true),
    COMPARISON_FIGURE("copy-forward-walk", "A later walk of the shape", &walk_ns_metric, "ms", 1e6,
                      "One thread, depth first, just after the pause. Lower is better.", false),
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

/* clang-format off */
#define STUDY(name, shape, order, ...)                                         \
    {name, SETTINGS({&shape_parameter, shape}, {&scan_order_parameter, order}, \
                    {&engine_parameter, "copy-forward"}, __VA_ARGS__)}
/* clang-format on */

static const struct study studies[] = {
    STUDY("mixed", "list", "hot-fields", {&old_regions_parameter, "8"}),
    STUDY("promotion", "hashmap", "hot-fields", {&tenuring_parameter, "0"}),
    STUDY("abort", "ref-array", "hot-fields", {&old_regions_parameter, "8"},
          {&fail_rate_parameter, "0.9"}),
    STUDY("hybrid", "ref-array", "hot-fields", {&marked_share_parameter, "0.5"},
          {&kept_regions_parameter, "all"}),
    STUDY("packet overflow", "graph", "depth-first", {&packet_limit_parameter, "8"}),
    STUDY("cache overflow", "tree", "breadth-first", {&cache_limit_parameter, "4"}),
    STUDY("expansion", "tree", "hot-fields", {&initial_heap_parameter, "1M"}),
    {0},
};

const struct benchmark copy_forward_benchmark = {
    .name = "copy-forward",
    .summary = "OpenJ9's engine and its scan orders beside the others: time, waste and locality",
    .defaults =
        (const struct setting[]){
            {&shape_parameter, "tree,tree-shuffled,ref-array,hashmap"},
            {&live_parameter, "64M"},
            {&old_size_parameter, "32M"},
            WHOLE_PAUSE_SETTINGS,
            {&workers_parameter, "all"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "all"},
            {&scan_order_parameter, "all"},
            HEAP_SETTINGS("4M"),
            {&samples_parameter, "2"},
            {&forks_parameter, "3"},
            {0},
        },
    .studies = studies,
    .counted = SETTINGS({&live_parameter, "2M"}),
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&speed_over_wide_metric, "vs wide"},
            {&stall_fraction_metric, "stalled"},
            {&waste_fraction_metric, "waste"},
            {&same_line_fraction_metric, "same line"},
            {&same_page_fraction_metric, "same page"},
            {&walk_ns_metric, "walk"},
            {0},
        },
    .figures = figures,
    .resolve = resolve_whole_pause,
    .memory_bytes = whole_pause_memory_bytes,
    .measure = measure,
    .speed_ups = SPEED_UPS(&speed_up_over_wide),
    .add_findings = add_findings,
};

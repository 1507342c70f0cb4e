/* A real JVM's pauses, from its GC log: their table and figures. replay_files.c makes the cases. */
#include "benchmarks/benchmarks.h"

#include "analysis/findings/jdk_8228609.h"
#include "analysis/scoring.h"
#include "import/logs/gc_log.h"
#include "model/summary.h"
#include "render/figures/model_figures.h"
#include "render/figures/phase_figures.h"
#include "render/score_cells.h"
#include "render/stops/stop_tables.h"
#include "render/table.h"
#include "trial/policy_run.h"

/* A phase's share of the pause time, over the pauses for which the log has both. */
static const char *show_share(const struct bench_case *one_case, const struct metric *phase)
{
    double part = 0, whole = 0;
    FOR_EACH (sample, one_case->samples) {
        double phase_ns = sample_value(sample, phase);
        double pause_ns = sample_value(sample, PAUSE_METRIC(PAUSE_NS));
        if (!isnan(phase_ns + pause_ns)) {
            part += phase_ns;
            whole += pause_ns;
        }
    }
    return show_quantity(part / whole, UNIT_FRACTION);
}

/* Without headings: add_cells() puts them after the stops, lest a low median look like health. */
static const struct column columns[] = {
    {PAUSE_METRIC(PAUSE_NS), NULL},
    {PAUSE_METRIC(COPIED_BYTES), NULL},
    {PAUSE_METRIC(EAGER_RECLAIMED_BYTES), NULL},
    {&waste_fraction_metric, NULL},
    {PAUSE_METRIC(OBJECT_COPY_NS), NULL},
    {PAUSE_METRIC(EDEN_REGIONS), NULL},
    {0},
};

static void add_cells(const struct bench_case *one_case, struct table *table)
{
    if (has_stops(one_case))
        add_stop_cells(one_case, table);
    for (const struct column *column = series_columns; column->metric; column++)
        if (column->heading)
            table_set_cell(
                table, column->heading,
                show_quantity(case_median(one_case, column->metric), metric_unit(column->metric)));
    table_set_cell(table, "pauses", show_quantity((double)one_case->samples.count, UNIT_COUNT));
    double eden_regions = case_median(one_case, PAUSE_METRIC(EDEN_REGIONS));
    table_set_cell(table, "eden regions", show_quantity(eden_regions, UNIT_COUNT));
    table_set_cell(table, "copying", show_share(one_case, PAUSE_METRIC(OBJECT_COPY_NS)));
    table_set_cell(table, "termination", show_share(one_case, PAUSE_METRIC(TERMINATION_NS)));
    add_score_cells(one_case, table);
}

static void add_findings(const struct cases *cases, struct texts *findings)
{
    APPEND(*findings,
           "'pause' is the median and 'pauses' the number of the evacuation pauses alone.");
    add_score_findings(cases, findings);
    FOR_EACH_VALUE (one_case, *cases)
        if (!has_stops(one_case) || cases->count > 1) /* or the opening has said it */
            APPEND(*findings, format_text("%s, run %d. %s",
                                          or_empty(param_text(&one_case->params, &log_parameter)),
                                          (int)param_count(&one_case->params, &run_parameter),
                                          diagnose_8228609(one_case).sentence));
}

static const struct figure figures[] = {
    {
        .name = "replay-stopped",
        .title = "How much of the time the JVM was stopped",
        .caption = "All pauses, as a share of the time that the log covers. A pause whose "
                   "evacuation failed counts as that, whatever its kind.",
        .kind = CHART_SEGMENTS,
        .x = {"% of the time", SCALE_LINEAR, 0.01},
        .accepts = has_stops,
        .plot = plot_time_stopped,
    },
    {
        .name = "replay-longest",
        .title = "When the long pauses came",
        .caption = "The longest pause, of any kind, in each hundredth of the log. Time is the "
                   "uptime, or counts from the first pause if the log has none.",
        .kind = CHART_LINES,
        .x = {"time (s)", SCALE_LINEAR, 1e9},
        .y = {"pause (ms)", SCALE_LINEAR, 1e6},
        .has_separate_axes = true,
        .accepts = has_stops,
        .plot = plot_longest_stops,
    },
    {
        .name = "replay-phases",
        .title = "Where the pauses go",
        .caption = "Means over the pauses; a parallel phase is the mean over its workers. The rest "
                   "is all that the log does not break down.",
        .kind = CHART_SEGMENTS,
        .x = {"ms", SCALE_LINEAR, 1e6},
        .plot = plot_phases,
    },
    MODEL_FIGURES("replay", NULL),
    WASTE_FIGURE("replay-waste"),
    {0},
};

const struct benchmark replay_benchmark = {
    .name = "replay",
    .summary = "a real JVM's pauses, from its GC log (the replay command)",
    .defaults = SETTINGS({&model_parameter, "auto"}, {&confidence_parameter, "50"},
                         {&region_size_parameter, "auto"}),
    .columns = columns,
    .figures = figures,
    .is_series = true,
    .conclude = score_cases,
    .add_cells = add_cells,
    .add_findings = add_findings,
};

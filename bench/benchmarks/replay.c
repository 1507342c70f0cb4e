/* A real JVM's pauses, from its GC log: their table and figures. replay_files.c makes the cases. */
#include "benchmarks/benchmarks.h"

#include "analysis/findings/jdk_8228609.h"
#include "analysis/scoring.h"
#include "import/logs/gc_log.h"
#include "model/summary.h"
#include "render/figures/model_figures.h"
#include "render/figures/phase_figures.h"
#include "render/score_cells.h"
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

static void add_cells(const struct bench_case *one_case, struct table *table)
{
    double eden_regions = case_median(one_case, PAUSE_METRIC(EDEN_REGIONS));
    table_set_cell(table, "pauses", show_quantity((double)one_case->samples.count, UNIT_COUNT));
    table_set_cell(table, "eden regions", show_quantity(eden_regions, UNIT_COUNT));
    table_set_cell(table, "copying", show_share(one_case, PAUSE_METRIC(OBJECT_COPY_NS)));
    table_set_cell(table, "termination", show_share(one_case, PAUSE_METRIC(TERMINATION_NS)));
    add_score_cells(one_case, table);
}

static void add_findings(const struct cases *cases, struct texts *findings)
{
    add_score_findings(cases, findings);
    FOR_EACH_VALUE (one_case, *cases)
        APPEND(*findings, format_text("%s, run %d. %s",
                                      or_empty(param_text(&one_case->params, &log_parameter)),
                                      (int)param_count(&one_case->params, &run_parameter),
                                      diagnose_8228609(one_case).sentence));
}

static const struct figure figures[] = {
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
    .columns = series_columns,
    .figures = figures,
    .is_series = true,
    .conclude = score_cases,
    .add_cells = add_cells,
    .add_findings = add_findings,
};

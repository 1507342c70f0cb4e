/* A real JVM's pauses, from its log. The replay command makes the cases; this says how to show
 * them. */
#include "benchmarks/benchmarks.h"

#include "harness/scoring.h"
#include "harness/summary.h"
#include "report/model_figures.h"

static void add_cells(const json_t *one_case, json_t *row)
{
    set_text(row, "pauses",
             show_quantity((double)json_array_size(samples_of(one_case)), UNIT_COUNT).text);
    set_text(row, "eden regions",
             show_quantity(case_estimate(one_case, "eden_regions").median, UNIT_COUNT).text);
    add_score_cells(one_case, row);
}

static const struct figure figures[] = {
    MODEL_FIGURES("replay", NULL),
    WASTE_FIGURE("replay-waste"),
    {0},
};

const struct benchmark replay_benchmark = {
    .name = "replay",
    .summary = "a real JVM's pauses, from its GC log (the replay command)",
    .defaults =
        (const struct setting[]){
            {"model", "auto"}, {"confidence", "50"}, {"region_size", "auto"}, {0}},
    .metrics = series_metrics,
    .figures = figures,
    .is_series = true,
    .conclude = score_cases,
    .add_cells = add_cells,
    .add_findings = add_score_findings,
};

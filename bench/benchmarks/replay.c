/* A real JVM's pauses, from its log. The replay command makes the cases; this says how to show
 * them. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "model/summary.h"
#include "render/figures/model_figures.h"
#include "render/figures/phase_figures.h"

/* Over the pauses that have both. */
static double share_of_pauses(const json_t *one_case, const char *key)
{
    double part = 0, whole = 0;
    size_t i;
    json_t *sample;
    json_array_foreach (samples_of(one_case), i, sample) {
        if (!isnan(get_number(sample, key) + get_number(sample, "pause_ns"))) {
            part += get_number(sample, key);
            whole += get_number(sample, "pause_ns");
        }
    }
    return part / whole;
}

static void add_cells(const json_t *one_case, json_t *row)
{
    set_text(row, "pauses",
             show_quantity((double)json_array_size(samples_of(one_case)), UNIT_COUNT).text);
    set_text(row, "eden regions",
             show_quantity(case_estimate(one_case, "eden_regions").median, UNIT_COUNT).text);
    set_text(row, "copying",
             show_quantity(share_of_pauses(one_case, "object_copy_ns"), UNIT_FRACTION).text);
    set_text(row, "termination",
             show_quantity(share_of_pauses(one_case, "termination_ns"), UNIT_FRACTION).text);
    add_score_cells(one_case, row);
}

static const char *verdict_on_8228609(const json_t *one_case)
{
    const char *better = get_text(one_case, "jdk_8228609");
    if (same_text(get_text(one_case, "log_format"), "balanced"))
        return "does not apply to OpenJ9";
    if (jvm_has_8228609_fix(one_case))
        return "does not hurt it: a JVM that logs Copied Bytes has the fix";
    if (!better)
        return "cannot be judged from this log";
    return same_text(better, "copied")
               ? "is hurting it, unless its vendor has backported the fix: dividing by used bytes "
                 "predicts clearly worse"
               : "does not hurt it: dividing by used bytes predicts as well";
}

static void add_findings(const json_t *cases, json_t *findings)
{
    add_score_findings(cases, findings);
    size_t i;
    json_t *one_case;
    json_array_foreach (cases, i, one_case)
        json_array_append_new(findings, json_sprintf("%s, run %d: the bug of JDK-8228609 %s.",
                                                     or_empty(get_text(params_of(one_case), "log")),
                                                     (int)get_count(params_of(one_case), "run"),
                                                     verdict_on_8228609(one_case)));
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
    .defaults =
        (const struct setting[]){
            {"model", "auto"}, {"confidence", "50"}, {"region_size", "auto"}, {0}},
    .metrics = series_metrics,
    .figures = figures,
    .is_series = true,
    .conclude = score_cases,
    .add_cells = add_cells,
    .add_findings = add_findings,
};

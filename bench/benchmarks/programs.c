/* Young pauses of real programs, rebuilt from snapshots and run under each engine. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "analysis/speed_up_bound.h"
#include "benchmarks/shape_pause.h"
#include "benchmarks/snapshot_pause.h"
#include "model/summary.h"
#include "render/figures/bound_figure.h"
#include "render/figures/model_figures.h"
#include "render/figures/stacked_figures.h"
#include "render/score_cells.h"
#include "render/table.h"
#include "scenes/corpus.h"
#include "scenes/locality.h"
#include "trial/policy_run.h"

#include <inttypes.h>

static bool has_input(const struct params *given, struct evac_error *error)
{
    return has_param(given, &snapshot_parameter) || check_corpus(error);
}

static struct cases series_among(const struct cases *cases)
{
    struct cases series = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (is_series(one_case))
            APPEND(series, one_case);
    return series;
}

static void conclude(const struct cases *cases)
{
    AUTO_FREE struct cases series = series_among(cases);
    bound_speed_ups(cases);
    score_cases(&series);
}

/* NULL if the heap was as captured. */
static const char *describe_rebuilding(const struct bench_case *one_case)
{
    const char *text = NULL;
    if (one_case->tiles > 1)
        append_text(&text, ", ", "%" PRIu64 " tiles", one_case->tiles);
    if (one_case->laid_out_afresh)
        append_text(&text, ", ", "afresh");
    return text;
}

static void add_cells(const struct bench_case *one_case, struct table *table)
{
    const struct captured_pause *captured = one_case->captured;
    if (captured && !isnan(captured->object_copy_ns))
        table_set_cell(table, "JVM's copy",
                       format_text("%s on %s", show_quantity(captured->object_copy_ns, UNIT_NS),
                                   show_quantity(captured->workers, UNIT_COUNT)));
    table_set_cell(table, "rebuilt", describe_rebuilding(one_case));
    if (is_series(one_case))
        add_score_cells(one_case, table);
}

/* The speed-ups over g1 of the cases that differ only in their program. */
struct mean_speed {
    const char *engine;
    const char *conditions;
    double sum_of_logs;
    unsigned programs;
};

struct mean_speeds {
    VECTOR_MEMBERS(struct mean_speed);
};

static void add_to_mean(struct mean_speeds *means, struct mean_speed one)
{
    FOR_EACH (mean, *means) {
        if (same_text(mean->engine, one.engine) && same_text(mean->conditions, one.conditions)) {
            mean->sum_of_logs += one.sum_of_logs;
            mean->programs += one.programs;
            return;
        }
    }
    APPEND(*means, one);
}

static void add_mean_speeds(const struct cases *cases, struct texts *findings)
{
    struct params naming = varying_within(cases, &snapshot_parameter);
    set_param(&naming, &workers_parameter, AUTO_VALUE);
    AUTO_FREE struct mean_speeds means = {0};
    AUTO_FREE struct texts all_conditions = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        double speed = case_median(one_case, &speed_over_g1_metric);
        const char *engine = param_text(&one_case->params, &engine_parameter);
        if (same_text(engine, g1_engine.name) || !(speed > 0))
            continue;
        const char *conditions = describe_case(one_case, &naming, PARAMETERS(&engine_parameter));
        if (one_case->source)
            append_text(&conditions, ", ", "%s", one_case->source);
        texts_include(&all_conditions, conditions);
        add_to_mean(&means, (struct mean_speed){engine, conditions, log(speed), 1});
    }
    FOR_EACH_VALUE (conditions, all_conditions) {
        const char *list = NULL;
        unsigned programs = 0;
        FOR_EACH (mean, means) {
            if (!same_text(mean->conditions, conditions))
                continue;
            append_text(&list, ", ", "%s %.2f", mean->engine,
                        exp(mean->sum_of_logs / mean->programs));
            programs = (unsigned)max_size(programs, mean->programs);
        }
        if (programs > 1)
            APPEND(*findings, format_text("Speed-up over g1 at %s, as the geometric mean of %u "
                                          "programs: %s.",
                                          conditions, programs, list));
    }
}

static void add_findings(const struct cases *cases, struct texts *findings)
{
    bool is_tiled = false, is_afresh = false;
    FOR_EACH_VALUE (one_case, *cases) {
        is_tiled |= one_case->tiles > 1;
        is_afresh |= one_case->laid_out_afresh;
    }
    APPEND(*findings, "The JVM's copy is its Object Copy time and its workers on the machine that "
                      "captured the snapshot, which may not be this one.");
    if (is_tiled)
        APPEND(*findings, "A tiled heap holds the snapshot several times over, to reach --live. "
                          "The JVM's figures, and the ratio of bytes, are for one tile.");
    if (is_afresh)
        APPEND(*findings, "Objects that are laid out afresh have another layout or region size "
                          "than they had in the JVM.");
    add_bound_findings(cases, findings);
    AUTO_FREE struct cases series = series_among(cases);
    if (series.count > 0)
        add_score_findings(&series, findings);
    add_mean_speeds(cases, findings);
}

/* With few forks a ratio's interval is so long that it would flatten the bars. */
enum { LONGEST_WHISKER = 2 };

static void plot_speed_up(struct chart *chart, const struct plotted_case *plotted)
{
    struct estimate speed = case_estimate(plotted->one_case, &speed_over_g1_metric);
    if (speed.high > LONGEST_WHISKER * speed.value)
        speed.high = LONGEST_WHISKER * speed.value;
    if (has_param(plotted->varying, &engine_parameter))
        chart_add(chart, plotted->position, speed);
}

#define BY_PROGRAM_AND_ENGINE                                                                    \
    .kind = CHART_BARS, .columns = 1, .across = &snapshot_parameter, .across_sets_others = true, \
    .series = &engine_parameter

static const struct figure figures[] = {
    {
        .name = "programs-pause",
        .title = "The pause, by program and engine",
        .caption =
            "A young pause of each real program, rebuilt from its snapshot. Lower is better.",
        BY_PROGRAM_AND_ENGINE,
        .metric = PAUSE_METRIC(PAUSE_NS),
        .y = {"ms", SCALE_LINEAR, 1e6},
    },
    {
        .name = "programs-speed-up",
        .title = "Speed-up over g1, by program",
        .caption =
            "g1's pause over each engine's, on the same heap. Higher is better. Whiskers are "
            "95% intervals, cut off at twice the bar.",
        BY_PROGRAM_AND_ENGINE,
        .plot = plot_speed_up,
        .y = {"speed-up"},
        .longest_whisker = LONGEST_WHISKER,
        .guide = GUIDE_ONE,
    },
    {
        .name = "programs-walk",
        .title = "Walking the survivors after the pause",
        .caption = "One depth-first walk, the same code after every engine, so it shows how well "
                   "the engine placed the objects for the program. Lower is better.",
        BY_PROGRAM_AND_ENGINE,
        .metric = &walk_ns_metric,
        .y = {"ms", SCALE_LINEAR, 1e6},
    },
    DESTINATIONS_FIGURE("programs-nodes"),
    BOUND_FIGURE("programs-bound", &snapshot_parameter, &speed_up_metric),
    MODEL_FIGURES("programs", is_series),
    {0},
};

const struct benchmark programs_benchmark = {
    .name = "programs",
    .summary = "young pauses of real programs, from snapshots",
    .defaults =
        (const struct setting[]){
            {&snapshot_parameter, "all"},
            {&live_parameter, "auto"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "all"},
            TENURED_HEAP_SETTINGS("auto", "auto", "auto"),
            {&model_parameter, "auto"},
            {&confidence_parameter, "50"},
            {&samples_parameter, "3"},
            {&forks_parameter, "5"},
            {0},
        },
    .quick = SETTINGS({&workers_parameter, "1,2?,16?"}, {&samples_parameter, "1"},
                      {&forks_parameter, "3"}),
    .full = SETTINGS({&workers_parameter, "grid,boundaries"}, {&forks_parameter, "7"}),
    .counted = SETTINGS({&snapshot_parameter, "lucene,xerces"}),
    .counted_quick = SETTINGS({&engine_parameter, "all"}),
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&speed_over_g1_metric, "vs g1"},
            {&speed_over_wide_metric, "vs wide"},
            {&speed_over_full_engine_metric, "vs all on"},
            {&speed_up_bound_at_256_metric, "bound at 256"},
            {&walk_ns_metric, "walk"},
            {PAUSE_METRIC(COPIED_BYTES), "copied"},
            {&copied_over_jvm_metric, "vs JVM's"},
            {PAUSE_METRIC(OBJECT_COPY_NS), "copy"},
            {&speed_up_metric, NULL},
            {&ns_per_object_metric, NULL},
            {&gb_per_second_metric, NULL},
            {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), NULL},
            {PAUSE_METRIC(TERMINATION_NS), NULL},
            {0},
        },
    .topic = "Real pauses",
    .figures = figures,
    .has_input = has_input,
    .choose_defaults = choose_snapshot_defaults,
    .resolve = resolve_snapshot_pause,
    .memory_bytes = snapshot_pause_memory_bytes,
    .measure = measure_snapshot_pause,
    .speed_ups = PAUSE_SPEED_UPS,
    .conclude = conclude,
    .add_cells = add_cells,
    .add_findings = add_findings,
};

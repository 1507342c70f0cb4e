/* A real G1 sizing its own pauses on a workload's Java twin. Its log is scored as in `replay`. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "base/process.h"
#include "import/logs/gc_log.h"
#include "jvm/java.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "render/figures/model_figures.h"
#include "render/score_cells.h"
#include "render/table.h"
#include "trial/policy_run.h"

#include <inttypes.h>

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    const struct workload *workload = workload_of(params);
    if (workload != &steady_workload && workload != &humongous_workload)
        return FAIL(error, "--workload: only steady and humongous have a Java twin");
    if (param_count(params, &pause_goal_parameter) < NS_PER_MS ||
        param_count(params, &heap_parameter) <= 2 * param_count(params, &live_parameter))
        return FAIL(error,
                    "a JVM needs a --pause-goal of 1ms or more, and a --heap of over twice --live");
    if (!has_param(params, &pauses_parameter))
        return FAIL(error, "--pauses: 'auto' means nothing here");
    drop_unused_workload_parameters(params);
    return resolve_heap(params, (struct heap_demand){0}, machine, error) &&
           java_check(params, param_count(params, &heap_parameter), error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    (void)topology;
    return param_count(params, &heap_parameter) / 8 * 9 + 128 * MIB;
}

/* Gives the trial the pauses of a run in the JVM's log, and what the log says about them. */
static void take_run(struct trial *trial, struct bench_case *run)
{
    struct bench_case *measured = trial->measured;
    measured->samples = run->samples;
    run->samples = (struct samples){0};
    FOR_EACH (sample, measured->samples)
        sample->fork = trial->fork;
    FOR_EACH_VALUE (key, run->estimated)
        APPEND(measured->estimated, key);
    measured->log_format = run->log_format;
    measured->coarse_times = run->coarse_times;
}

static bool read_log(struct trial *trial, FILE *output, struct evac_error *error)
{
    struct input input;
    if (!input_open(&input, format_text("/proc/self/fd/%d", fileno(output)), error))
        return false;
    AUTO_FREE struct cases runs = {0};
    struct gc_log *log =
        gc_log_start("the JVM's output", &jvm_policy_benchmark, trial->params, &runs);
    size_t pauses = gc_log_read(log, &input);
    gc_log_finish(log, NULL, error);
    if (!input_close(&input, error))
        return false;
    if (pauses == 0 || runs.count == 0 || runs.items[0]->samples.count == 0)
        return FAIL(error, "the JVM logged no evacuation pause");
    take_run(trial, runs.items[0]);
    return true;
}

static const char *count_text(const struct params *params, const struct parameter *parameter)
{
    return format_text("%" PRIu64, param_count(params, parameter));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    const struct params *params = trial->params;
    uint64_t goal_ms = param_count(params, &pause_goal_parameter) / NS_PER_MS;
    const char *flags[] = {
        "-XX:+UseG1GC",
        format_text("-Xms%s", count_text(params, &heap_parameter)),
        format_text("-Xmx%s", count_text(params, &heap_parameter)),
        format_text("-XX:G1HeapRegionSize=%s", count_text(params, &region_size_parameter)),
        format_text("-XX:MaxGCPauseMillis=%" PRIu64, goal_ms),
        "-Xlog:gc*,gc+phases=debug,gc+plab=debug:stdout",
        NULL,
    };
    const char *program[] = {
        "Rings",
        count_text(params, &live_parameter),
        format_text("%g", fmax(param_number(params, &reclaim_ratio_parameter), 0)),
        count_text(params, &region_size_parameter),
        count_text(params, &pauses_parameter),
        count_text(params, &seed_parameter),
        NULL,
    };
    AUTO_CLOSE FILE *output = java_run(trial, flags, program, error);
    return output && read_log(trial, output, error);
}

static void add_cells(const struct bench_case *one_case, struct table *table)
{
    double eden_regions = case_median(one_case, PAUSE_METRIC(EDEN_REGIONS));
    table_set_cell(table, "eden regions", show_quantity(eden_regions, UNIT_COUNT));
    add_score_cells(one_case, table);
}

static const struct figure figures[] = {MODEL_FIGURES("jvm-policy", NULL), {0}};

const struct benchmark jvm_policy_benchmark = {
    .name = "jvm-policy",
    .summary = "a workload under a real G1, which sizes its own pauses",
    .defaults =
        (const struct setting[]){
            {&java_parameter, "auto"},
            {&layout_parameter, "auto"},
            {&workload_parameter, "steady,humongous"},
            {&live_parameter, "16M"},
            {&reclaim_ratio_parameter, "1.3"},
            {&pause_goal_parameter, "20ms"},
            {&workers_parameter, "2?"},
            {&placement_parameter, "compact"},
            {&pages_parameter, "huge"},
            {&heap_parameter, "768M"},
            {&region_size_parameter, "1M"},
            {&pauses_parameter, "50"},
            {&confidence_parameter, "50"},
            {&seed_parameter, "1"},
            {&forks_parameter, "1"},
            {0},
        },
    .why_not_counted = "it runs a JVM",
    .columns = series_columns,
    .figures = figures,
    .is_series = true,
    .needs_folder = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = score_cases,
    .add_cells = add_cells,
    .add_findings = add_score_findings,
};

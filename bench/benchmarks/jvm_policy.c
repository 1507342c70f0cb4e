/* A real G1 sizing its own pauses on a workload's twin, scored from its log as `replay` would. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "import/gc_log.h"
#include "jvm/java.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "render/figures/model_figures.h"
#include "trial/closed_loop.h"

#include <inttypes.h>
#include <stdlib.h>

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    const struct workload *workload = workload_named(get_text(params, "workload"));
    if (workload != &steady_workload && workload != &humongous_workload)
        return FAIL(error, "--workload: only steady and humongous have a Java twin");
    if (get_count(params, "pause_goal") < NS_PER_MS ||
        get_count(params, "heap") <= 2 * get_count(params, "live"))
        return FAIL(error,
                    "a JVM needs a --pause-goal of 1ms or more, and a --heap of over twice --live");
    if (!json_object_get(params, "pauses"))
        return FAIL(error, "--pauses: 'auto' means nothing here");
    drop_unused_workload_parameters(params);
    return java_check(params, error) &&
           resolve_heap(params, (struct heap_demand){0}, machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return get_count(params, "heap") / 8 * 9 + 128 * MIB;
}

static json_t *word(const char *start, const json_t *params, const char *key, uint64_t unit)
{
    return json_sprintf("%s%" PRIu64, start, get_count(params, key) / unit);
}

static bool take_pauses(struct trial *trial, FILE *output, struct evac_error *error)
{
    char *path = format_text("/proc/self/fd/%d", fileno(output));
    json_t *runs = json_array(), *sample;
    struct input input;
    bool is_read = input_open(&input, path, error);
    if (is_read) {
        struct log_reader *log = gc_log_start("the JVM's output", trial->params, runs);
        size_t pauses = gc_log_read(log, &input);
        gc_log_finish(log, error);
        is_read = input_close(&input, error) &&
                  (pauses > 0 || FAIL(error, "the JVM logged no evacuation pause"));
    }
    json_t *run = json_array_get(runs, 0);
    size_t i;
    json_array_foreach (samples_of(run), i, sample)
        set_count(sample, "fork", trial->fork);
    drop_parameters(run, (const char *[]){"benchmark", "params", "verified", NULL});
    json_object_update(trial->reply, run);
    json_decref(runs);
    free(path);
    return is_read;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    const json_t *params = trial->params;
    json_t *flags = json_pack("[ss oooo s]", "-XX:+UseG1GC", "-XX:-UseCompressedOops",
                              word("-Xms", params, "heap", 1), word("-Xmx", params, "heap", 1),
                              word("-XX:G1HeapRegionSize=", params, "region_size", 1),
                              word("-XX:MaxGCPauseMillis=", params, "pause_goal", NS_PER_MS),
                              "-Xlog:gc*,gc+phases=debug,gc+plab=debug:stdout");
    json_t *program = json_pack("[sooooo]", "Rings", word("", params, "live", 1),
                                json_sprintf("%g", fmax(get_number(params, "reclaim_ratio"), 0)),
                                word("", params, "region_size", 1), word("", params, "pauses", 1),
                                word("", params, "seed", 1));
    FILE *output = java_run(trial, flags, program, error);
    if (!output)
        return false;
    bool done = take_pauses(trial, output, error);
    fclose(output);
    return done;
}

static void add_cells(const json_t *one_case, json_t *row)
{
    set_text(row, "eden regions",
             show_quantity(case_estimate(one_case, "eden_regions").median, UNIT_COUNT).text);
    add_score_cells(one_case, row);
}

static const struct figure figures[] = {MODEL_FIGURES("jvm-policy", NULL), {0}};

const struct benchmark jvm_policy_benchmark = {
    .name = "jvm-policy",
    .summary = "a workload under a real G1, which sizes its own pauses",
    .defaults =
        (const struct setting[]){
            {"java", "auto"},
            {"workload", "steady,humongous"},
            {"live", "16M"},
            {"reclaim_ratio", "1.3"},
            {"pause_goal", "20ms"},
            {"workers", "2?"},
            {"placement", "compact"},
            {"pages", "huge"},
            {"heap", "768M"},
            {"region_size", "1M"},
            {"pauses", "50"},
            {"confidence", "50"},
            {"seed", "1"},
            {"forks", "1"},
            {0},
        },
    .metrics = series_metrics,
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

/* A workload's pauses, one after the other, for the cost models of JDK-8228609 to predict. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "render/figures/model_figures.h"
#include "scenes/workload.h"
#include "trial/closed_loop.h"
#include "trial/testbed.h"

static uint64_t eden_bytes(const json_t *params)
{
    uint64_t given = get_count(params, "young_size");
    return given ? given : DEFAULT_EDEN_PER_LIVE * get_count(params, "live");
}

static bool has_old_table(const json_t *params)
{
    return workload_named(get_text(params, "workload"))->has_old_table;
}

static struct heap_demand demand_of(const json_t *params)
{
    uint64_t live = get_count(params, "live"), eden = eden_bytes(params);
    uint64_t region = get_count(params, "region_size");
    if (has_old_table(params)) /* the table takes its share of whatever heap this gives */
        return (struct heap_demand){.mutator_bytes = eden,
                                    .survivor_bytes = live + get_count(params, "buffered"),
                                    .old_bytes = json_object_get(params, "heap") ? 0 : 3 * eden};
    /* The shortest gaps between humongous arrays are half the mean. */
    double ratio = fmax(get_number(params, "reclaim_ratio"), 0);
    uint64_t humongous = (uint64_t)(2 * ratio * (double)eden / DEFAULT_EDEN_PER_LIVE) + region;
    /* Nothing collects the old regions here. A chain is promoted if it outlives its tenure. */
    bool chains_get_old = get_count(params, "tenuring") * eden < DEFAULT_EDEN_PER_LIVE * live;
    uint64_t promoted = 0; /* only an estimate, so no reason to refuse the user's own heap */
    if (chains_get_old && !json_object_get(params, "heap"))
        promoted = get_count(params, "pauses") * min_size(live, eden / 3);
    return (struct heap_demand){.mutator_bytes = eden + live + humongous + promoted,
                                .survivor_bytes = live + live / 256};
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    if (!json_object_get(params, "pauses"))
        return FAIL(error, "--pauses: 'auto' means nothing here");
    drop_unused_workload_parameters(params);
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, demand_of(params));
}

static bool run_series(struct testbed *testbed, struct evac_error *error)
{
    const json_t *params = testbed->trial->params;
    struct mutator mutator = mutator_for(testbed);
    if (!mutator_start(&mutator))
        return fail_heap_full(testbed, error);

    struct plan plan = plan_for(params);
    /* The verifier disturbs the caches, so the verified pause is one more, and not a sample. */
    for (uint64_t left = get_count(params, "pauses");; left--) {
        if (!mutator_fill_eden(&mutator, eden_bytes(params)))
            return fail_heap_full(testbed, error);
        if (left == 0)
            break;
        if (!testbed_sample(testbed, &plan, DETAIL_COPY, error))
            return false;
    }
    return testbed_verified_pause(testbed, &plan, error);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct testbed testbed;
    bool done =
        testbed_open(&testbed, trial, demand_of(trial->params), error) &&
        (has_old_table(trial->params) ? run_closed_loop(&testbed, eden_bytes(trial->params), error)
                                      : run_series(&testbed, error));
    testbed_close(&testbed);
    return done;
}

static bool is_outside_studies(const json_t *one_case)
{
    return !get_text(one_case, "study");
}

static const struct figure figures[] = {
    MODEL_FIGURES("cost-model", is_outside_studies),
    {
        .name = "cost-model-reclaim",
        .title = "Eager reclaim and the cost per byte",
        .caption =
            "'used' divides by the used bytes less the reclaimed ones. Its prediction soars as "
            "they near each other, and falls to zero once the difference wraps. Points are "
            "medians over the pauses, and bars their quartiles.",
        .kind = CHART_LINES,
        .across = "reclaim_ratio",
        .x = {"reclaimed humongous bytes / survivors"},
        .y = {"(predicted - actual) / actual", SCALE_SIGNED_PERCENT},
        .guide = GUIDE_ZERO,
        .plot = plot_signed_errors,
    },
    {
        .name = "cost-model-waste-bias",
        .title = "Buffer waste and the cost per byte",
        .caption = "'used' counts the unused tails of the workers' buffers as if they had been "
                   "copied, so it predicts too little as workers x PLAB size grows. Points are "
                   "medians over the pauses, and bars their quartiles.",
        .kind = CHART_LINES,
        .across = "plab_size",
        .x = {"PLAB size", SCALE_DOUBLING},
        .y = {"(predicted - actual) / actual", SCALE_SIGNED_PERCENT},
        .guide = GUIDE_ZERO,
        .plot = plot_signed_errors,
    },
    WASTE_FIGURE("cost-model-waste"),
    {0},
};

static const struct study studies[] = {
    {"reclaim", (const struct setting[]){{"workload", "humongous"},
                                         {"reclaim_ratio", "0,0.25,0.5,0.75,0.9,1.1,1.5,2"},
                                         {0}}},
    {"waste", (const struct setting[]){{"workload", "steady"},
                                       {"live", "300K"},
                                       {"workers", "grid"},
                                       {"plab_size", "4K,32K,128K,512K"},
                                       {0}}},
    {0},
};

const struct benchmark cost_model_benchmark = {
    .name = "cost-model",
    .summary = "a workload's pauses, predicted by each cost model",
    .defaults =
        (const struct setting[]){
            {"workload", "all"},
            {"live", "16M"},
            {"young_size", "auto"},
            {"reclaim_ratio", "1"},
            {"cache_share", "0.4"},
            {"buffered", "auto"},
            {"workers", "all"},
            {"placement", "compact"},
            {"engine", "g1"},
            HEAP_SETTINGS("1M"),
            {"model", "auto"},
            {"confidence", "50"},
            {"pauses", "70"},
            {"forks", "3"},
            {0},
        },
    .studies = studies,
    .quick = (const struct setting[]){{"workers", "2?"}, {"pauses", "28"}, {"forks", "2"}, {0}},
    .full = (const struct setting[]){{"workers", "2?,16?,all"}, {"engine", "all"}, {0}},
    .metrics = series_metrics,
    .figures = figures,
    .is_series = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = score_cases,
    .add_cells = add_score_cells,
    .add_findings = add_score_findings,
};

/* A workload's pauses, one after the other, for the cost models of JDK-8228609 to predict. */
#include "benchmarks/benchmarks.h"

#include "analysis/scoring.h"
#include "render/figures/model_figures.h"
#include "render/figures/stacked_figures.h"
#include "render/score_cells.h"
#include "trial/policy_run.h"

static uint64_t eden_bytes(const struct params *params)
{
    uint64_t given = param_count(params, &young_size_parameter);
    return given ? given : DEFAULT_EDEN_PER_LIVE * param_count(params, &live_parameter);
}

static bool has_old_table(const struct params *params)
{
    return workload_of(params)->has_old_table;
}

/* A chain of a ring lasts while some multiple of --live is allocated; a table's entry, any time. */
static unsigned older_ages(const struct params *params)
{
    uint64_t lifetime = DEFAULT_EDEN_PER_LIVE * param_count(params, &live_parameter);
    return (unsigned)min_size(has_old_table(params) ? MAX_AGE
                                                    : divide_up(lifetime, eden_bytes(params)),
                              param_count(params, &tenuring_parameter));
}

static struct heap_demand demand_of(const struct params *params)
{
    uint64_t live = param_count(params, &live_parameter), eden = eden_bytes(params);
    uint64_t region = param_count(params, &region_size_parameter);
    if (has_old_table(params)) /* the table takes its share of whatever heap this gives */
        return (struct heap_demand){.mutator_bytes = eden,
                                    .survivor_bytes =
                                        live + param_count(params, &buffered_parameter),
                                    .old_bytes = has_param(params, &heap_parameter) ? 0 : 3 * eden,
                                    .older_ages = older_ages(params),
                                    .follows_a_pause = true};
    /* The shortest gaps between humongous arrays are half the mean. With smaller nodes, which are a
     * third of what is allocated, an eden lasts for more gaps. */
    double stretch = 3 / (2 + (double)node_bytes(layout_of(params)) / NODE_BYTES);
    double ratio = fmax(param_number(params, &reclaim_ratio_parameter), 0) * stretch;
    uint64_t humongous = (uint64_t)(2 * ratio * (double)eden / DEFAULT_EDEN_PER_LIVE) + region;
    /* Nothing collects the old regions here. A chain is promoted if it outlives --tenuring. */
    bool chains_get_old =
        param_count(params, &tenuring_parameter) * eden < DEFAULT_EDEN_PER_LIVE * live;
    uint64_t promoted = 0; /* only an estimate, so it must not rule out the user's --heap */
    if (chains_get_old && !has_param(params, &heap_parameter))
        promoted = param_count(params, &pauses_parameter) * min_size(live, eden / 3);
    /* Nor are the regions that were pinned, which become old. */
    if (!has_param(params, &heap_parameter))
        promoted += (uint64_t)(fmax(param_number(params, &pinned_share_parameter), 0) *
                               (double)((param_count(params, &pauses_parameter) + 1) *
                                        (eden + live + region)));
    return (struct heap_demand){.mutator_bytes = eden + live + humongous + promoted,
                                .survivor_bytes = live + live / 256,
                                .older_ages = older_ages(params),
                                .follows_a_pause = true};
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    if (!has_param(params, &pauses_parameter))
        return FAIL(error, "--pauses: 'auto' means nothing here");
    drop_unused_workload_parameters(params);
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, demand_of(params), topology);
}

static bool run_series(struct fixture *fixture, struct evac_error *error)
{
    const struct params *params = fixture->trial->params;
    struct mutator mutator = mutator_for(params, fixture_builder(fixture));
    if (!mutator_start(&mutator))
        return fail_heap_full(fixture, error);

    struct plan plan = plan_for(params);
    /* The verifier disturbs the caches, so the verified pause is an extra one, and no sample. */
    for (uint64_t left = param_count(params, &pauses_parameter);; left--) {
        if (!mutator_fill_eden(&mutator, eden_bytes(params)))
            return fail_heap_full(fixture, error);
        if (left == 0)
            break;
        if (!fixture_sample(fixture, &plan, DETAIL_COPY, error))
            return false;
    }
    return fixture_verified_pause(fixture, &plan, error);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    AUTO_FIXTURE struct fixture fixture = {0};
    if (!fixture_open(&fixture, trial, demand_of(trial->params), error))
        return false;
    if (has_old_table(trial->params))
        return run_under_policy(&fixture, eden_bytes(trial->params), error);
    return run_series(&fixture, error);
}

static bool is_outside_studies(const struct bench_case *one_case)
{
    return !one_case->study;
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
        .across = &reclaim_ratio_parameter,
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
        .across = &plab_size_parameter,
        .x = {"PLAB size", SCALE_DOUBLING},
        .y = {"(predicted - actual) / actual", SCALE_SIGNED_PERCENT},
        .guide = GUIDE_ZERO,
        .plot = plot_signed_errors,
    },
    WASTE_FIGURE("cost-model-waste"),
    {0},
};

static const struct study studies[] = {
    {"reclaim", SETTINGS({&workload_parameter, "humongous"},
                         {&reclaim_ratio_parameter, "0,0.25,0.5,0.75,0.9,1.1,1.5,2"})},
    {"waste", SETTINGS({&workload_parameter, "steady"}, {&live_parameter, "300K"},
                       {&workers_parameter, "grid"}, {&plab_size_parameter, "4K,32K,128K,512K"})},
    {0},
};

const struct benchmark cost_model_benchmark = {
    .name = "cost-model",
    .summary = "a workload's pauses, predicted by each cost model",
    .defaults =
        (const struct setting[]){
            {&workload_parameter, "all"},
            {&live_parameter, "16M"},
            {&young_size_parameter, "auto"},
            {&reclaim_ratio_parameter, "1"},
            {&cache_share_parameter, "0.4"},
            {&buffered_parameter, "auto"},
            {&workers_parameter, "all"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "g1"},
            HEAP_SETTINGS("1M"),
            {&model_parameter, "auto"},
            {&confidence_parameter, "50"},
            {&pauses_parameter, "70"},
            {&forks_parameter, "3"},
            {0},
        },
    .studies = studies,
    .quick =
        SETTINGS({&workers_parameter, "2?"}, {&pauses_parameter, "28"}, {&forks_parameter, "2"}),
    .full = SETTINGS({&workers_parameter, "2?,16?,all"}, {&engine_parameter, "all"}),
    .columns = series_columns,
    .figures = figures,
    .is_series = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = score_cases,
    .add_cells = add_score_cells,
    .add_findings = add_score_findings,
};

/* One program under G1's whole policy, with each cost model in turn sizing its pauses. */
#include "benchmarks/benchmarks.h"

#include "analysis/pause_series.h"
#include "analysis/scoring.h"
#include "platform/clock.h"
#include "render/figures/policy_figures.h"
#include "trial/policy_run.h"

static DEFINE_PARAMETER(
    young_memory,
    "with --old-memory, the part of the heap that stays with the workers (auto: a quarter)",
    .unit = UNIT_BYTES, .min = 4 * MIB, .max = TIB, .has_auto = true);

/* Fewer leave the policy no choices to make. */
enum { LEAST_REGIONS = 16 };

/* The heap is given. This only places the old partition, and sizes the verifier. */
static struct heap_demand demand_of(const struct params *params)
{
    uint64_t heap = param_count(params, &heap_parameter),
             region = param_count(params, &region_size_parameter);
    uint64_t young = has_param(params, &young_memory_parameter)
                         ? param_count(params, &young_memory_parameter)
                         : heap / 4;
    return (struct heap_demand){.mutator_bytes = young,
                                .old_bytes =
                                    heap - min_size(heap, round_up(young, region) + 2 * region)};
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    uint64_t heap = param_count(params, &heap_parameter);
    drop_unused_workload_parameters(params);
    if (workload_of(params)->has_old_table)
        DROP_PARAMS(params, &live_parameter);
    if (has_param(params, &pauses_parameter))
        DROP_PARAMS(params, &allocation_parameter);
    if (!has_param(params, &old_memory_parameter))
        DROP_PARAMS(params, &young_memory_parameter);
    if (!has_param(params, &model_parameter) || !has_param(params, &pause_goal_parameter) ||
        heap == 0)
        return FAIL(
            error,
            "the policy needs a --model, a --pause-goal and a --heap; 'auto' means nothing here");
    if (param_number(params, &marked_share_parameter) > 0)
        return FAIL(error,
                    "--marked-share: G1's policy learns nothing from a pause that keeps regions");
    if (heap < LEAST_REGIONS * param_count(params, &region_size_parameter))
        return FAIL(error, "--heap: the policy needs %d regions or more", LEAST_REGIONS);
    if (demand_of(params).old_bytes == 0)
        return FAIL(error, "--young-memory leaves none of the heap for old regions");
    if (param_count(params, &live_parameter) >= heap)
        return FAIL(error, "the live set does not fit: --live must be less than --heap");
    if (param_number(params, &pause_interval_parameter) <=
        param_number(params, &pause_goal_parameter))
        return FAIL(error, "--pause-interval must be longer than --pause-goal");
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, demand_of(params), topology);
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    AUTO_FIXTURE struct fixture fixture = {0};
    return fixture_open(&fixture, trial, demand_of(trial->params), error) &&
           run_under_policy(&fixture, param_count(trial->params, &young_size_parameter), error);
}

static void conclude(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases) {
        summarise_series(one_case);
        score_case(one_case, NULL);
    }
}

static double reclaimed_over_copied(const struct sample *sample)
{
    double reclaimed = sample_value(sample, PAUSE_METRIC(EAGER_RECLAIMED_BYTES));
    return reclaimed > 0 ? reclaimed / sample_value(sample, PAUSE_METRIC(COPIED_BYTES)) : NAN;
}

static DEFINE_METRIC(
    reclaimed_over_copied,
    "the humongous bytes reclaimed over the bytes copied, where any were reclaimed",
    .unit = UNIT_RATIO, .derive = reclaimed_over_copied);

static void add_findings(const struct cases *cases, struct texts *findings)
{
    (void)cases;
    APPEND(*findings, "Pauses of every kind count. GC time leaves out refinement and marking, "
                      "which G1 does on other cores. 'pause' and 'eden' are medians.");
}

static bool is_outside_confidence_study(const struct bench_case *one_case)
{
    return !same_text(one_case->study, "confidence");
}

#define OVER_THE_RUN                                               \
    .kind = CHART_LINES, .columns = 2, .series = &model_parameter, \
    .accepts = is_outside_confidence_study, .x = {"GiB allocated", SCALE_LINEAR, (double)GIB}

static const struct figure figures[] = {
    {
        .name = "policy-pauses",
        .title = "Pauses against the goal",
        .caption =
            "The first fork. Every model meets the same program at the same point of this axis. "
            "The deep dips are remark and cleanup pauses.",
        OVER_THE_RUN,
        .y = {"pause / goal"},
        .guide = GUIDE_ONE,
        .plot = plot_pauses_against_goal,
        .is_timeline = true,
    },
    {
        .name = "policy-eden",
        .title = "Eden, pause by pause",
        .caption =
            "The first fork. G1's seeds keep the first pauses small. On humongous, 'used' never "
            "recovers (JDK-8228609) unless its denominator wraps.",
        OVER_THE_RUN,
        .y = {"eden (MiB)", SCALE_LINEAR, (double)MIB},
        .plot = plot_eden_sizes,
        .is_timeline = true,
    },
    {
        .name = "policy-mmu",
        .title = "Minimum mutator utilisation",
        .caption =
            "The mutator's share of the worst window of each length, in the first fork. A curve "
            "leaves zero at the longest pause, and ends at one less the GC time share.",
        .kind = CHART_LINES,
        .columns = 2,
        .series = &model_parameter,
        .accepts = is_outside_confidence_study,
        .x = {"window (ms)", SCALE_LOG, NS_PER_MS},
        .y = {"utilisation (%)", SCALE_LINEAR, 0.01},
        .plot = plot_utilisation,
        .leads_high = true,
    },
    {
        .name = "policy-tradeoff",
        .title = "Missed goals against GC time",
        .caption =
            "A point for each --confidence: a larger margin misses fewer goals, and pays with "
            "more pauses. A better model's curve lies nearer the origin.",
        .kind = CHART_LINES,
        .across = &confidence_parameter,
        .series = &model_parameter,
        .x = {"time in pauses (%)", SCALE_LINEAR, 0.01},
        .y = {"pauses over the goal (%)", SCALE_LINEAR, 0.01},
        .plot = plot_misses_against_gc_time,
    },
    {0},
};

static const struct study studies[] = {
    {"wrap", SETTINGS({&workload_parameter, "humongous"}, {&reclaim_ratio_parameter, "2.5"},
                      {&model_parameter, "used,used-guarded,copied"})},
    {"confidence",
     SETTINGS({&workload_parameter, "shifting"}, {&live_parameter, "32M"},
              {&workers_parameter, "1"}, {&pause_goal_parameter, "22ms"},
              {&allocation_parameter, "10G"}, {&rules_parameter, "jdk-25"},
              {&model_parameter, "copied,work"}, {&confidence_parameter, "0,50,100,200"})},
    {0},
};

const struct benchmark policy_benchmark = {
    .name = "policy",
    .summary = "a workload under G1's policy, with each cost model sizing the pauses",
    .defaults =
        (const struct setting[]){
            {&workload_parameter, "all"},
            {&live_parameter, "16M"},
            {&reclaim_ratio_parameter, "1.3"},
            {&cache_share_parameter, "0.4"},
            {&buffered_parameter, "auto"},
            {&pause_goal_parameter, "20ms"},
            {&pause_interval_parameter, "auto"},
            {&workers_parameter, "2?"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "g1"},
            {&model_parameter, "all"},
            {&confidence_parameter, "50"},
            {&rules_parameter, "jdk-14"},
            {&ihop_parameter, "adaptive"},
            {&mixed_parameter, "auto"},
            {&mixed_pauses_parameter, "auto"},
            {&young_size_parameter, "auto"},
            {&initial_heap_parameter, "auto"},
            {&old_memory_parameter, "auto"},
            {&young_memory_parameter, "auto"},
            {&without_parameter, "auto"}, /* puts the engine's options here in a case's name */
            SIZED_HEAP_SETTINGS("768M", "1M"),
            {&pinned_pauses_parameter, "auto"},
            {&allocation_parameter, "16G"},
            {&pauses_parameter, "auto"},
            {&verify_parameter, "last"},
            {&forks_parameter, "1"},
            {0},
        },
    .studies = studies,
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&p99_pause_ns_metric, "p99"},
            {&missed_fraction_metric, "over goal"},
            {&pauses_metric, "pauses"},
            {&full_pauses_metric, "full"},
            {&gc_time_fraction_metric, "GC time"},
            {PAUSE_METRIC(EDEN_REGIONS), "eden"},
            {&reclaimed_over_copied_metric, "reclaimed/copied"},
            {0},
        },
    .figures = figures,
    .is_series = true,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = conclude,
    .add_findings = add_findings,
};

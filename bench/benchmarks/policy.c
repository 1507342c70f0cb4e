/* The closed loop: each cost model sizes the pauses of one program, under G1's whole policy. */
#include "benchmarks/benchmarks.h"

#include "analysis/pause_series.h"
#include "analysis/scoring.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "render/figures/policy_figures.h"
#include "trial/closed_loop.h"

/* Fewer leave the policy no choices to make. */
enum { LEAST_REGIONS = 16 };

/* The heap is given. This only places the old partition, and sizes the verifier. */
static struct heap_demand demand_of(const json_t *params)
{
    uint64_t heap = get_count(params, "heap"), region = get_count(params, "region_size");
    uint64_t young =
        json_object_get(params, "young_memory") ? get_count(params, "young_memory") : heap / 4;
    return (struct heap_demand){.mutator_bytes = young,
                                .old_bytes =
                                    heap - min_size(heap, round_up(young, region) + 2 * region)};
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    uint64_t heap = get_count(params, "heap");
    drop_unused_workload_parameters(params);
    if (workload_named(get_text(params, "workload"))->has_old_table)
        json_object_del(params, "live");
    if (json_object_get(params, "pauses"))
        json_object_del(params, "allocation");
    if (!json_object_get(params, "old_memory"))
        json_object_del(params, "young_memory");
    if (!get_text(params, "model") || !json_object_get(params, "pause_goal") || heap == 0)
        return FAIL(
            error,
            "the policy needs a --model, a --pause-goal and a --heap; 'auto' means nothing here");
    if (get_number(params, "marked_share") > 0)
        return FAIL(error,
                    "--marked-share: G1's policy learns nothing from a pause that keeps regions");
    if (heap < LEAST_REGIONS * get_count(params, "region_size"))
        return FAIL(error, "--heap: the policy needs %d regions or more", LEAST_REGIONS);
    if (demand_of(params).old_bytes == 0)
        return FAIL(error, "--young-memory leaves none of the heap for old regions");
    if (get_count(params, "live") >= heap)
        return FAIL(error, "the live set does not fit: --live must be less than --heap");
    if (get_number(params, "pause_interval") <= get_number(params, "pause_goal"))
        return FAIL(error, "--pause-interval must be longer than --pause-goal");
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, demand_of(params));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct testbed testbed;
    bool done = testbed_open(&testbed, trial, demand_of(trial->params), error) &&
                run_closed_loop(&testbed, get_count(trial->params, "young_size"), error);
    testbed_close(&testbed);
    return done;
}

static void conclude(json_t *cases)
{
    static const struct {
        const char *key;
        double (*measure)(struct pause_series series);
    } totals[] = {
        {"missed_fraction", series_missed_fraction},
        {"p99_pause_ns", series_p99_ns},
        {"pauses", series_count},
        {"gc_time_fraction", series_gc_time_fraction},
        {"full_pauses", series_full_pauses},
    };
    size_t i;
    json_t *one_case;
    json_array_foreach (cases, i, one_case) {
        for (size_t total = 0; total < COUNT_OF(totals); total++)
            set_summary(one_case, totals[total].key,
                        estimate_over_forks(one_case, totals[total].measure));
        score_case(one_case, NULL);
    }
}

static double reclaimed_over_copied(const json_t *sample)
{
    double reclaimed = get_number(sample, "eager_reclaimed_bytes");
    return reclaimed > 0 ? reclaimed / get_number(sample, "copied_bytes") : NAN;
}

static void add_findings(const json_t *cases, json_t *findings)
{
    (void)cases;
    json_array_append_new(
        findings,
        json_string("Pauses of every kind count. GC time leaves out refinement and marking, "
                    "which G1 does on other cores. 'pause' and 'eden' are medians."));
}

static bool is_outside_confidence_study(const json_t *one_case)
{
    return !same_text(get_text(one_case, "study"), "confidence");
}

#define OVER_THE_RUN                                                                              \
    .kind = CHART_LINES, .columns = 2, .series = "model", .accepts = is_outside_confidence_study, \
    .x = {"GiB allocated", SCALE_LINEAR, (double)GIB}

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
    },
    {
        .name = "policy-mmu",
        .title = "Minimum mutator utilisation",
        .caption =
            "The mutator's share of the worst window of each length, in the first fork. A curve "
            "leaves zero at the longest pause, and ends at one less the GC time share.",
        .kind = CHART_LINES,
        .columns = 2,
        .series = "model",
        .accepts = is_outside_confidence_study,
        .x = {"window (ms)", SCALE_LOG, NS_PER_MS},
        .y = {"utilisation (%)", SCALE_LINEAR, 0.01},
        .plot = plot_utilisation,
    },
    {
        .name = "policy-tradeoff",
        .title = "Missed goals against GC time",
        .caption =
            "A point for each --confidence: a larger margin misses fewer goals, and pays with "
            "more pauses. A better model's curve lies nearer the origin.",
        .kind = CHART_LINES,
        .across = "confidence",
        .series = "model",
        .x = {"time in pauses (%)", SCALE_LINEAR, 0.01},
        .y = {"pauses over the goal (%)", SCALE_LINEAR, 0.01},
        .plot = plot_misses_against_gc_time,
    },
    {0},
};

static const struct study studies[] = {
    {"wrap",
     (const struct setting[]){
         {"workload", "humongous"}, {"reclaim_ratio", "2.5"}, {"model", "used,copied"}, {0}}},
    {"confidence", (const struct setting[]){{"workload", "shifting"},
                                            {"live", "32M"},
                                            {"workers", "1"},
                                            {"pause_goal", "22ms"},
                                            {"allocation", "10G"},
                                            {"rules", "jdk-25"},
                                            {"model", "copied,work"},
                                            {"confidence", "0,50,100,200"},
                                            {0}}},
    {0},
};

const struct benchmark policy_benchmark = {
    .name = "policy",
    .summary = "a workload under G1's policy, with each cost model sizing the pauses",
    .defaults =
        (const struct setting[]){
            {"workload", "all"},
            {"live", "16M"},
            {"reclaim_ratio", "1.3"},
            {"cache_share", "0.4"},
            {"buffered", "auto"},
            {"pause_goal", "20ms"},
            {"pause_interval", "auto"},
            {"workers", "2?"},
            {"placement", "compact"},
            {"engine", "g1"},
            {"model", "all"},
            {"confidence", "50"},
            {"rules", "jdk-14"},
            {"ihop", "adaptive"},
            {"mixed", "auto"},
            {"mixed_pauses", "auto"},
            {"young_size", "auto"},
            {"initial_heap", "auto"},
            {"old_memory", "auto"},
            {"young_memory", "auto"},
            SIZED_HEAP_SETTINGS("768M", "1M"),
            {"allocation", "16G"},
            {"pauses", "auto"},
            {"verify", "last"},
            {"forks", "1"},
            {0},
        },
    .studies = studies,
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"p99_pause_ns", UNIT_NS, "p99", "the 99th percentile of a fork's pauses", NULL},
            {"missed_fraction", UNIT_FRACTION, "over goal",
             "the share of its pauses that are longer than the goal", NULL},
            {"pauses", UNIT_COUNT, "pauses", "its pauses, of every kind", NULL},
            {"full_pauses", UNIT_COUNT, "full", "its full collections", NULL},
            {"gc_time_fraction", UNIT_FRACTION, "GC time", "the share of its time that is pauses",
             NULL},
            {"eden_regions", UNIT_COUNT, "eden", NULL, NULL},
            {"reclaimed_over_copied", UNIT_RATIO, "reclaimed/copied",
             "where humongous objects were reclaimed", reclaimed_over_copied},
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

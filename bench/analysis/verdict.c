#include "analysis/verdict.h"

#include "analysis/counted/moved_functions.h"
#include "analysis/drift.h"
#include "analysis/pairs/fork_ratios.h"
#include "model/summary.h"
#include "stats/ratio.h"

const struct metric *gated_metric(const struct gate *gate, const struct bench_case *one_case)
{
    return gate->metric ? gate->metric : case_headline(one_case);
}

bool is_gated(const struct gate *gate, const struct bench_case *one_case)
{
    return !gate->metric || !isnan(case_median(one_case, gate->metric));
}

/* These go by the key, as the metric may be one that only the other build knows. */
bool is_rate(const struct metric *metric)
{
    return ends_with(metric->key, "_per_second") || ends_with(metric->key, "_per_cycle");
}

bool follows_speed(const struct metric *metric)
{
    return metric_unit(metric) == UNIT_NS || starts_with(metric->key, "ns_per_") || is_rate(metric);
}

double threshold_for(const struct gate *gate, const struct bench_case *base)
{
    const struct metric *metric = gated_metric(gate, base);
    if (is_counted(base))
        return gate->count_threshold;
    if (metric_unit(metric) != UNIT_NS || gate->min_time_ns == 0)
        return gate->threshold;
    double min_time_ns = gate->min_time_ns;
    struct numbers min_time = {&min_time_ns, 1, 1};
    AUTO_FREE struct numbers times = fork_medians(base, metric);
    return fmax(gate->threshold, ratio_of_groups(&min_time, &times, GATE_LEVEL).value);
}

enum pairing ab_pairing(const struct bench_case *base, const struct metric *metric)
{
    /* The pauses of a workload differ, and the builds need not cut it into the same ones. */
    return base->effort.samples > 0 && follows_speed(metric) ? PAIRED_SAMPLES : PAIRED_FORKS;
}

static struct estimate new_over_base(struct bench_case *const sides[SIDES],
                                     const struct metric *metric, enum pairing pairing,
                                     double level)
{
    if (pairing != SEPARATE_RUNS) {
        AUTO_FREE struct numbers ratios = fork_ratios(sides, metric, pairing);
        if (ratios.count > 0)
            return ratio_of_pairs(&ratios, NULL, level);
    }
    AUTO_FREE struct numbers before = fork_medians(sides[SIDE_BASE], metric);
    AUTO_FREE struct numbers after = fork_medians(sides[SIDE_NEW], metric);
    return ratio_of_groups(&after, &before, level);
}

enum verdict verdict_of(struct estimate ratio, double threshold, const struct metric *metric)
{
    bool more_is_better = is_rate(metric);
    if (ratio.low > 1 && ratio.value >= 1 + threshold)
        return more_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.value <= 1 / (1 + threshold))
        return more_is_better ? VERDICT_SLOWER : VERDICT_FASTER;
    bool is_within = ratio.low >= 1 / (1 + threshold) && ratio.high <= 1 + threshold;
    return is_within ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

bool copied_different_heaps(struct bench_case *const sides[SIDES])
{
    const char *before = sides[SIDE_BASE]->heap_checksum, *after = sides[SIDE_NEW]->heap_checksum;
    return before && after && !same_text(before, after);
}

static const char *why_not_comparable(struct bench_case *const sides[SIDES])
{
    if (!sides[SIDE_BASE] || !sides[SIDE_NEW])
        return sides[SIDE_BASE] ? "only in the base" : "only in the new";
    return copied_different_heaps(sides) ? "the two copied different heaps" : NULL;
}

static bool is_innermost_phase(enum metric_id id)
{
    const struct metric_info *info = &metric_infos[id];
    if ((info->kind != KIND_SERIAL && info->kind != KIND_PARALLEL) || id == METRIC_WORKER_TOTAL_NS)
        return false;
    return info[1].depth <= info->depth || info[1].kind == KIND_ITEM;
}

/* The `correction` is the allowance for drift that went into the verdict. */
static void find_phase_that_moved(struct judgement *judgement,
                                  struct bench_case *const sides[SIDES], enum pairing pairing,
                                  double correction)
{
    if (isnan(case_median(sides[SIDE_BASE], PAUSE_METRIC(PAUSE_NS))))
        return;
    double direction = judgement->verdict == VERDICT_SLOWER ? 1 : -1;
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        if (!is_innermost_phase(id))
            continue;
        const struct metric *phase = &pause_metrics[id];
        double before = fmax(case_median(sides[SIDE_BASE], phase), 0);
        double ratio = new_over_base(sides, phase, pairing, GATE_LEVEL).value * correction;
        double after = before > 0 ? before * ratio : case_median(sides[SIDE_NEW], phase);
        double change = fmax(after, 0) - before;
        if (direction * change > direction * judgement->phase_change_ns) {
            judgement->phase = phase;
            judgement->phase_change_ns = change;
        }
    }
}

/* With each side's size, but no ratio or verdict yet. */
static struct judgement open_judgement(const struct gate *gate,
                                       struct bench_case *const sides[SIDES])
{
    struct bench_case *subject = sides[SIDE_BASE] ? sides[SIDE_BASE] : sides[SIDE_NEW];
    struct judgement judgement = {
        .subject = subject,
        .metric = gated_metric(gate, subject),
        .threshold = threshold_for(gate, subject),
        .min_time_ns = gate->min_time_ns,
        .ratio = NO_ESTIMATE,
        .drift = 1,
        .verdict = VERDICT_MISSING,
        .cases = {sides[SIDE_BASE], sides[SIDE_NEW]},
    };
    for (enum side side = 0; side < SIDES; side++) {
        AUTO_FREE struct numbers medians = fork_medians(sides[side], judgement.metric);
        judgement.medians[side] = estimate_median(&medians).value;
        judgement.forks[side] = medians.count;
    }
    return judgement;
}

struct judgement judge(const struct gate *gate, struct bench_case *const sides[SIDES],
                       enum pairing pairing, double level)
{
    const char *reason = why_not_comparable(sides);
    if (!reason)
        return judge_any_heaps(gate, sides, pairing, level);
    struct judgement judgement = open_judgement(gate, sides);
    judgement.reason = reason;
    return judgement;
}

struct judgement judge_any_heaps(const struct gate *gate, struct bench_case *const sides[SIDES],
                                 enum pairing pairing, double level)
{
    struct judgement judgement = open_judgement(gate, sides);
    const struct metric *metric = judgement.metric;
    judgement.pairing = pairing;

    struct estimate measured = new_over_base(sides, metric, pairing, level);
    if (is_counted(judgement.subject) && isnan(measured.low)) /* a count repeats */
        measured.low = measured.high = measured.value;
    judgement.ratio = measured;
    if (pairing == SEPARATE_RUNS && follows_speed(metric))
        allow_for_drift(&judgement, sides, is_rate(metric) ? -1 : 1, level);

    if (isnan(judgement.ratio.value))
        judgement.reason = "the metric was not measured";
    else if (isnan(judgement.ratio.low))
        judgement.reason = "one fork proves nothing";
    else
        judgement.verdict = verdict_of(judgement.ratio, judgement.threshold, metric);

    find_moved_functions(&judgement);
    double correction = metric_unit(metric) == UNIT_NS ? judgement.ratio.value / measured.value : 1;
    if (judgement.verdict == VERDICT_SLOWER || judgement.verdict == VERDICT_FASTER)
        find_phase_that_moved(&judgement, sides, pairing, correction);
    return judgement;
}

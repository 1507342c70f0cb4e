#include "analysis/verdict.h"

#include "analysis/drift.h"
#include "model/summary.h"
#include "record/metrics.h"

#include <stdlib.h>

const char *const verdict_names[VERDICT_COUNT] = {"slower", "faster", "same", "inconclusive",
                                                  "missing"};

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length >= strlen(ending) && same_text(text + length - strlen(ending), ending);
}

enum unit unit_of_key(const char *key)
{
    if (ends_with(key, "_ns"))
        return UNIT_NS;
    if (ends_with(key, "_bytes"))
        return UNIT_BYTES;
    if (ends_with(key, "_fraction"))
        return UNIT_FRACTION;
    return strstr(key, "_per_") ? UNIT_RATIO : UNIT_COUNT;
}

static const char *gated_metric(const struct gate *gate, const json_t *one_case)
{
    const struct benchmark *benchmark = benchmark_of(one_case);
    if (gate->metric)
        return gate->metric;
    return benchmark ? benchmark->metrics[0].key : "pause_ns";
}

double typical_of(const json_t *one_case, const char *metric)
{
    size_t count;
    double *medians = fork_medians(one_case, metric, &count),
           typical = typical_value(medians, count);
    free(medians);
    return typical;
}

static struct ratio ratio_in(const struct judgement *judgement, const char *metric, double level)
{
    size_t base_count, changed_count;
    double *before = fork_medians(judgement->base, metric, &base_count);
    double *after = fork_medians(judgement->changed, metric, &changed_count);
    struct ratio ratio = judgement->is_paired && base_count == changed_count
                             ? ratio_of_pairs(before, after, base_count, level)
                             : ratio_of_groups(before, base_count, after, changed_count, level);
    free(before);
    free(after);
    return ratio;
}

double threshold_for(const struct gate *gate, const struct judgement *judgement)
{
    if (unit_of_key(judgement->metric) != UNIT_NS)
        return gate->threshold;
    double base = fmax(typical_of(judgement->base, judgement->metric), NEXT_TO_NOTHING);
    return fmax(gate->threshold, gate->min_time_ns / base);
}

static enum verdict verdict_of(struct ratio ratio, double threshold, bool more_is_better)
{
    if (ratio.low > 1 && ratio.value >= 1 + threshold)
        return more_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.value <= 1 / (1 + threshold))
        return more_is_better ? VERDICT_SLOWER : VERDICT_FASTER;
    return ratio.low >= 1 / (1 + threshold) && ratio.high <= 1 + threshold ? VERDICT_SAME
                                                                           : VERDICT_INCONCLUSIVE;
}

static const char *why_not_comparable(const json_t *base, const json_t *changed)
{
    if (!base || !changed)
        return base ? "only in the base" : "only in the new";
    const char *before = get_text(base, "heap_checksum"),
               *after = get_text(changed, "heap_checksum");
    return before && after && !same_text(before, after) ? "the two copied different heaps" : NULL;
}

struct judgement judge(const struct gate *gate, const json_t *base, const json_t *changed,
                       bool is_paired, double level)
{
    struct judgement judgement = {
        .base = base,
        .changed = changed,
        .metric = gated_metric(gate, base ? base : changed),
        .is_paired = is_paired,
        .ratio = {NAN, NAN, NAN},
        .drift = 1,
        .verdict = VERDICT_MISSING,
        .reason = why_not_comparable(base, changed),
    };
    if (judgement.reason)
        return judgement;

    judgement.ratio = ratio_in(&judgement, judgement.metric, level);
    bool is_rate =
        ends_with(judgement.metric, "_per_second") || ends_with(judgement.metric, "_per_cycle");
    bool is_time =
        ends_with(judgement.metric, "_ns") || strncmp(judgement.metric, "ns_per_", 7) == 0;
    if (gate->allows_for_drift && (is_time || is_rate))
        allow_for_drift(&judgement, is_rate ? -1 : 1, level);
    if (isnan(judgement.ratio.value))
        judgement.reason = "the metric was not measured";
    else if (isnan(judgement.ratio.low))
        judgement.reason = "one fork proves nothing";
    else
        judgement.verdict = verdict_of(judgement.ratio, threshold_for(gate, &judgement), is_rate);
    return judgement;
}

static bool is_innermost_phase(enum metric_id metric)
{
    const struct metric_info *info = &metric_infos[metric];
    if ((info->kind != KIND_SERIAL && info->kind != KIND_PARALLEL) ||
        metric == METRIC_WORKER_TOTAL_NS)
        return false;
    return info[1].depth <= info->depth || info[1].kind == KIND_ITEM;
}

const char *phase_that_moved(const struct judgement *judgement, double *change_ns)
{
    bool has_moved = judgement->verdict == VERDICT_SLOWER || judgement->verdict == VERDICT_FASTER;
    if (!has_moved || isnan(case_estimate(judgement->base, "pause_ns").median))
        return NULL;
    double direction = judgement->verdict == VERDICT_SLOWER ? 1 : -1;
    /* Whatever allowance for drift went into the verdict applies to each phase alike. */
    double correction =
        unit_of_key(judgement->metric) != UNIT_NS
            ? 1
            : judgement->ratio.value / ratio_in(judgement, judgement->metric, GATE_LEVEL).value;
    const char *phase = NULL;
    *change_ns = 0;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (!is_innermost_phase(metric))
            continue;
        const char *key = metric_infos[metric].key;
        double before = fmax(typical_of(judgement->base, key), 0);
        double after = before > 0 ? before * ratio_in(judgement, key, GATE_LEVEL).value * correction
                                  : typical_of(judgement->changed, key);
        double change = fmax(after, 0) - before;
        if (direction * change > direction * *change_ns) {
            *change_ns = change;
            phase = key;
        }
    }
    return phase;
}

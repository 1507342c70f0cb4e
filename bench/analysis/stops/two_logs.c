#include "analysis/stops/two_logs.h"

#include "analysis/findings/wording.h"
#include "analysis/stops/phases.h"
#include "analysis/stops/summary.h"
#include "analysis/verdict.h"
#include "import/logs/gc_log.h"
#include "stats/blocks.h"
#include "stats/ratio.h"

/* A phase with less of the pauses than this, on both sides, is mostly the log's rounding. */
#define LEAST_PHASE_SHARE 0.01

/* What one side's runs add up to. */
struct side_series {
    const struct cases *cases;
    struct numbers durations; /* of the stops */
    struct numbers periods;   /* one for each duration; fewer if some run cannot tell */
    double full_collections, failures, longest_ns;
    bool has_details;
};

static struct side_series gather_side(const struct cases *cases)
{
    struct side_series side = {.cases = cases, .longest_ns = NAN};
    FOR_EACH_VALUE (one_case, *cases) {
        const struct stops *stops = &one_case->logged->stops;
        AUTO_FREE struct numbers periods = stop_periods(one_case->logged);
        side.has_details |= has_detailed_phases(one_case);
        for (size_t i = 0; i < stops->count; i++) {
            const struct stop *stop = &stops->items[i];
            side.full_collections += stop->kind == STOP_FULL;
            side.failures += stop->evacuation_failed;
            side.longest_ns = fmax(side.longest_ns, stop->duration_ns);
            if (isnan(stop->duration_ns))
                continue;
            APPEND(side.durations, stop->duration_ns);
            if (periods.count > 0)
                APPEND(side.periods, periods.items[i]);
        }
    }
    return side;
}

static struct series_estimate exactly(double value)
{
    return (struct series_estimate){value, NAN, NAN};
}

static struct series_estimate share_stopped(const struct side_series *side)
{
    if (side->periods.count != side->durations.count)
        return exactly(NAN);
    return series_quotient(&side->durations, &side->periods);
}

static struct series_estimate percentile_of(const struct side_series *side, size_t percent)
{
    if (percent > 50 && !has_percentile(percent, side->durations.count))
        return exactly(NAN);
    return series_percentile(&side->durations, percent);
}

/* The mean, over the evacuation pauses that have their phases. */
static struct series_estimate mean_phase(const struct side_series *side, const struct metric *phase,
                                         bool in_detail)
{
    AUTO_FREE struct numbers times = {0}, ones = {0};
    FOR_EACH_VALUE (one_case, *side->cases) {
        FOR_EACH (sample, one_case->samples) {
            if (has_phases(sample, in_detail)) {
                APPEND(times, phase_ns(sample, phase));
                APPEND(ones, 1);
            }
        }
    }
    return series_quotient(&times, &ones);
}

/* Copy time per byte, or else bytes per pause. A failed evacuation's time is not all copying. */
static struct series_estimate copying(const struct side_series *side, bool per_byte)
{
    AUTO_FREE struct numbers over = {0}, under = {0};
    FOR_EACH_VALUE (one_case, *side->cases) {
        FOR_EACH (sample, one_case->samples) {
            double bytes = sample_value(sample, PAUSE_METRIC(COPIED_BYTES));
            double ns = sample_copy_ns(sample);
            if (isnan(bytes) || (per_byte && (isnan(ns) || sample->evacuation_failed)))
                continue;
            APPEND(over, per_byte ? ns : bytes);
            APPEND(under, per_byte ? bytes : 1);
        }
    }
    return series_quotient(&over, &under);
}

static struct log_change measure(enum log_measure kind, const char *key, const char *name,
                                 enum unit unit)
{
    return (struct log_change){.measure = kind, .key = key, .name = name, .unit = unit};
}

static struct log_change add_change(struct log_comparison *comparison, struct log_change change,
                                    struct series_estimate base, struct series_estimate changed)
{
    change.values[SIDE_BASE] = base.value;
    change.values[SIDE_NEW] = changed.value;
    change.ratio = ratio_of_series(changed, base, comparison->level);
    change.verdict = isnan(base.value + changed.value) ? VERDICT_MISSING
                     : isnan(change.ratio.low)
                         ? VERDICT_INCONCLUSIVE
                         : verdict_of(change.ratio, comparison->threshold, PAUSE_METRIC(PAUSE_NS));
    if (!isnan(base.value) || !isnan(changed.value))
        APPEND(comparison->changes, change);
    return change;
}

static const char *say_value(const struct log_change *change, enum side side)
{
    return change->measure == MEASURE_COPY_COST
               ? format_text("%s ns", show_quantity(change->values[side], UNIT_RATIO))
               : show_quantity(change->values[side], change->unit);
}

static const char *say_values(const struct log_change *change)
{
    return format_text("from %s to %s", say_value(change, SIDE_BASE), say_value(change, SIDE_NEW));
}

const char *show_change(double ratio)
{
    if (isnan(ratio))
        return NULL;
    if (ratio >= 10)
        return ratio < 1000 ? format_text("x%.0f", ratio) : "x1000+";
    double percent = round(100 * (ratio - 1));
    return percent == 0 ? "0%" : format_text("%+.0f%%", percent);
}

/* "fell from 20 ms to 10 ms (-50%; -55% to -44%)". */
static const char *say_change(const struct log_change *change)
{
    struct estimate ratio = change->ratio;
    if (isnan(ratio.low))
        return format_text("went %s (too few pauses to judge)", say_values(change));
    const char *verb = change->verdict == VERDICT_SLOWER   ? "rose"
                       : change->verdict == VERDICT_FASTER ? "fell"
                                                           : "went";
    const char *doubt = change->verdict == VERDICT_SAME           ? ", about the same"
                        : change->verdict == VERDICT_INCONCLUSIVE ? ", which may be chance"
                                                                  : "";
    return format_text("%s %s%s (%s to %s)", verb, say_values(change), doubt,
                       show_change(ratio.low), show_change(ratio.high));
}

static void compare_stops(struct log_comparison *comparison, const struct side_series *base,
                          const struct side_series *changed)
{
    static const struct {
        size_t percent;
        const char *key, *name;
    } percentiles[] = {{50, "median_ns", "median pause"},
                       {90, "p90_ns", "p90 pause"},
                       {99, "p99_ns", "p99 pause"}};
    struct findings *findings = &comparison->findings;
    struct log_change share = add_change(
        comparison, measure(MEASURE_SHARE, "stopped_fraction", "time stopped", UNIT_FRACTION),
        share_stopped(base), share_stopped(changed));
    const char *sides =
        format_text("From %s to %s", comparison->names[SIDE_BASE], comparison->names[SIDE_NEW]);
    if (share.verdict == VERDICT_MISSING)
        ADD_FINDING(findings,
                    "%s, the share of time stopped cannot be compared: a log has no time stamps, "
                    "or covers too little time.",
                    sides);
    else
        ADD_FINDING(findings, "%s, the share of time stopped %s.", sides, say_change(&share));

    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        struct log_change change = add_change(
            comparison,
            measure(MEASURE_PERCENTILE, percentiles[i].key, percentiles[i].name, UNIT_NS),
            percentile_of(base, percentiles[i].percent),
            percentile_of(changed, percentiles[i].percent));
        if (change.verdict != VERDICT_MISSING)
            ADD_FINDING(findings, "The %s %s.", change.name, say_change(&change));
    }

    struct log_change longest =
        add_change(comparison, measure(MEASURE_EVENT, "longest_ns", "longest pause", UNIT_NS),
                   exactly(base->longest_ns), exactly(changed->longest_ns));
    struct log_change full = add_change(
        comparison, measure(MEASURE_EVENT, "full_collections", "full collections", UNIT_COUNT),
        exactly(base->full_collections), exactly(changed->full_collections));
    struct log_change failed =
        add_change(comparison,
                   measure(MEASURE_EVENT, "evacuation_failures", "evacuation failures", UNIT_COUNT),
                   exactly(base->failures), exactly(changed->failures));
    if (base->full_collections + changed->full_collections + base->failures + changed->failures > 0)
        ADD_FINDING(findings,
                    "The longest pause went %s, full collections %s, and evacuation failures %s.",
                    say_values(&longest), say_values(&full), say_values(&failed));
    else
        ADD_FINDING(findings,
                    "The longest pause went %s. Neither log has a full collection or an "
                    "evacuation failure.",
                    say_values(&longest));
}

static double sum_of(const struct numbers *values)
{
    double sum = 0;
    FOR_EACH_VALUE (value, *values)
        sum += value;
    return sum;
}

static double covered_ns(const struct side_series *side)
{
    return side->periods.count == side->durations.count ? sum_of(&side->periods) : NAN;
}

static double distance(const struct log_change *change)
{
    return fabs(change->values[SIDE_NEW] - change->values[SIDE_BASE]);
}

static void compare_phases(struct log_comparison *comparison, const struct side_series *base,
                           const struct side_series *changed)
{
    bool in_detail = base->has_details && changed->has_details;
    double base_ns = mean_phase(base, PAUSE_METRIC(PAUSE_NS), in_detail).value;
    double new_ns = mean_phase(changed, PAUSE_METRIC(PAUSE_NS), in_detail).value;
    const struct side_series *thinner = isnan(base_ns) || !base->has_details ? base : changed;
    const struct bench_case *thin = (isnan(new_ns) ? changed : thinner)->cases->items[0];
    const char *flag = thin->samples.count > 0 ? flag_for_phases(thin) : NULL;
    if (isnan(base_ns + new_ns)) {
        ADD_FINDING(&comparison->findings, "The phases cannot be compared, as a log has none%s.",
                    flag ? format_text("; %s logs them", flag) : "");
        return;
    }
    struct log_change most = {0};
    for (const struct log_phase *phase = log_phases(in_detail); phase->metric; phase++) {
        struct series_estimate before = mean_phase(base, phase->metric, in_detail);
        struct series_estimate after = mean_phase(changed, phase->metric, in_detail);
        if (!(fmax(before.value / base_ns, after.value / new_ns) >= LEAST_PHASE_SHARE))
            continue;
        const char *name = phase_name(changed->cases->items[0], phase->metric);
        struct log_change change = add_change(
            comparison, measure(MEASURE_PHASE, phase->metric->key, name, UNIT_NS), before, after);
        if (distance(&change) > distance(&most))
            most = change;
    }
    if (most.name)
        ADD_FINDING(&comparison->findings, "The phase that moved most is %s: its mean %s.",
                    most.name, say_change(&most));
    if (!in_detail && flag)
        APPEND(comparison->notes, format_text("%s would break the phases down.", flag));
}

static bool has_coarse_times(const struct side_series *side)
{
    FOR_EACH_VALUE (one_case, *side->cases)
        if (one_case->coarse_times)
            return true;
    return false;
}

static void compare_copying(struct log_comparison *comparison, const struct side_series *base,
                            const struct side_series *changed)
{
    struct series_estimate before = copying(base, true), after = copying(changed, true);
    bool is_coarse = has_coarse_times(base) || has_coarse_times(changed);
    if (is_coarse)
        before.variance = after.variance = NAN;
    struct log_change cost =
        add_change(comparison,
                   measure(MEASURE_COPY_COST, "copy_ns_per_byte", "ns per copied byte", UNIT_RATIO),
                   before, after);
    struct log_change bytes = add_change(
        comparison, measure(MEASURE_WORK, "copied_bytes", "copied in a pause", UNIT_BYTES),
        copying(base, false), copying(changed, false));
    if (cost.verdict == VERDICT_MISSING)
        ADD_FINDING(
            &comparison->findings,
            "The time per copied byte cannot be compared, as a log lacks the bytes or their "
            "time; from JDK 11, " GC_LOG_FLAGS " logs both.");
    else if (is_coarse)
        ADD_FINDING(&comparison->findings,
                    "The time per copied byte went %s, but a log's times are too coarse to judge.",
                    say_values(&cost));
    else
        ADD_FINDING(&comparison->findings,
                    "The time per copied byte %s. The bytes copied in a pause went %s.",
                    say_change(&cost), say_values(&bytes));
}

bool are_logged(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (!one_case->logged)
            return false;
    return cases->count > 0;
}

const struct log_comparison *compare_logs(const struct cases sides[SIDES],
                                          const char *const names[SIDES], double threshold)
{
    struct log_comparison *comparison = allocate_lasting(sizeof *comparison);
    *comparison = (struct log_comparison){.names = {names[SIDE_BASE], names[SIDE_NEW]},
                                          .threshold = threshold,
                                          .level = DESCRIPTIVE_LEVEL};
    APPEND(
        comparison->notes,
        format_text("Each interval holds at %g%%, for how the pauses vary within these two logs. "
                    "It cannot show how runs or their load differ: for that, compare two logs "
                    "with no change between them.",
                    100 * (1 - comparison->level)));
    struct side_series series[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        series[side] = gather_side(&sides[side]);
        if (sides[side].count > 1)
            APPEND(comparison->notes, format_text("The %zu JVM runs of %s are taken together.",
                                                  sides[side].count, names[side]));
    }
    const struct side_series *base = &series[SIDE_BASE], *changed = &series[SIDE_NEW];
    compare_stops(comparison, base, changed);
    compare_phases(comparison, base, changed);
    compare_copying(comparison, base, changed);
    add_change(comparison, measure(MEASURE_WORK, "pauses", "pauses", UNIT_COUNT),
               exactly((double)base->durations.count), exactly((double)changed->durations.count));
    add_change(comparison, measure(MEASURE_WORK, "covered_ns", "time covered", UNIT_NS),
               exactly(covered_ns(base)), exactly(covered_ns(changed)));
    for (enum side side = 0; side < SIDES; side++) {
        free(series[side].durations.items);
        free(series[side].periods.items);
    }
    return comparison;
}

bool stops_got_worse(const struct log_comparison *comparison)
{
    FOR_EACH (change, comparison->changes)
        if ((change->measure == MEASURE_SHARE || change->measure == MEASURE_PERCENTILE) &&
            change->verdict == VERDICT_SLOWER)
            return true;
    return false;
}

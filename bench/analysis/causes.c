#include "analysis/causes.h"

#include "analysis/causes/evidence.h"
#include "model/summary.h"
#include "stats/ratio.h"

/* The sentence stops naming phases once they make up this much of the difference. */
#define ENOUGH_SHARE 0.8
enum { COUNTS_IN_A_SENTENCE = 2 };

static const struct metric *time_metric(const struct bench_case *one_case)
{
    const struct benchmark *benchmark = one_case->benchmark;
    const struct metric *headline = benchmark->columns ? case_headline(one_case) : NULL;
    bool is_time = headline && metric_unit(headline) == UNIT_NS;
    AUTO_FREE struct numbers times = fork_medians(is_time ? one_case : NULL, headline);
    return times.count > 0 ? headline : PAUSE_METRIC(PAUSE_NS);
}

/* Leaves out the pairs that have another kind of time than the first, or none. */
static void add_pair(struct evidence *evidence, struct bench_case *base, struct bench_case *changed)
{
    if (!base || !changed || (evidence->time && evidence->time != time_metric(base)))
        return;
    const struct metric *time = time_metric(base);
    double before = case_median(base, time), after = case_median(changed, time);
    if (!(before > 0 && after > 0))
        return;
    evidence->time = time;
    double weight = after == before ? 1 / before : log(after / before) / (after - before);
    APPEND(evidence->pairs, {{base, changed}, weight});
}

struct causes find_causes(const struct cases *base, const struct cases *changed,
                          enum pairing pairing)
{
    AUTO_RELEASE(evidence_release) struct evidence evidence = {.pairing = pairing};
    for (size_t i = 0; i < min_size(base->count, changed->count); i++)
        add_pair(&evidence, base->items[i], changed->items[i]);
    struct causes causes = {.pairs = evidence.pairs.count, .time_ratio = NO_ESTIMATE};
    if (causes.pairs == 0)
        return causes;

    AUTO_POOLED struct pooled times = pool_metric(&evidence, evidence.time, BY_WEIGHT);
    causes.time_ratio = pooled_ratio(&times, DESCRIPTIVE_LEVEL);
    find_recorded_conditions(&evidence, &causes);
    if (!excludes(causes.time_ratio, 1))
        return causes;
    evidence.change_ns = pooled_difference(&times, DESCRIPTIVE_LEVEL).value;
    find_measured_conditions(&evidence, &causes);
    find_phases(&evidence, &causes);
    find_counts(&evidence, &causes);
    return causes;
}

struct causes find_causes_of_pair(struct bench_case *base, struct bench_case *changed,
                                  enum pairing pairing)
{
    return find_causes(&(struct cases){&base, 1, 1}, &(struct cases){&changed, 1, 1}, pairing);
}

static const char *show_change(double change_ns)
{
    return format_text("%s%s", change_ns > 0 ? "+" : "", show_quantity(change_ns, UNIT_NS));
}

static const char *show_interval(struct estimate change_ns)
{
    const char *low = show_change(change_ns.low), *high = show_change(change_ns.high);
    return same_text(low, high) ? low : format_text("%s to %s", low, high);
}

static const char *show_share_interval(const struct phase_cause *phase)
{
    double percent_per_ns = 100 * phase->share / phase->change_ns.value;
    double one = phase->change_ns.low * percent_per_ns,
           other = phase->change_ns.high * percent_per_ns;
    return format_text("%.0f to %.0f%%", fmin(one, other), fmax(one, other));
}

static const char *describe_phases(const struct causes *causes)
{
    const char *text = NULL;
    double named = 0;
    for (size_t i = 0; i < causes->phase_count && named < ENOUGH_SHARE; i++) {
        const struct phase_cause *phase = &causes->phases[i];
        bool is_all = phase->share >= 0.995;
        append_text(&text, " and ", "%s %sis %s",
                    is_all ? "all" : format_text("%.0f%%", 100 * phase->share),
                    i ? "" : "of the difference ", phase->name);
        /* Over several pairs, the change in time is a weighted mean, and that of no real pause. */
        if (causes->pairs == 1)
            append_text(&text, " ", "(%s)", show_interval(phase->change_ns));
        else if (!is_all)
            append_text(&text, " ", "(%s)", show_share_interval(phase));
        named += phase->share;
    }
    return text;
}

static const char *describe_count(const struct count_cause *count)
{
    enum unit unit = metric_unit(count->metric);
    return format_text("%s %s against %s", show_quantity(count->values[SIDE_NEW], unit),
                       count->name, show_quantity(count->values[SIDE_BASE], unit));
}

/* NULL if there is nothing to say. */
static const char *join_clauses(const struct causes *causes)
{
    const char *text = NULL, *phases = describe_phases(causes);
    for (enum condition_kind kind = 0; kind < CONDITION_KINDS; kind++)
        if (causes->conditions[kind])
            append_text(&text, "; ", "%s", causes->conditions[kind]);
    if (causes->is_same_work)
        append_text(&text, "; ", "the same work took %s",
                    causes->time_ratio.value > 1 ? "longer" : "less time");
    for (size_t i = 0; i < min_size(causes->count_count, COUNTS_IN_A_SENTENCE); i++)
        append_text(&text, i || causes->is_same_work ? ", " : "; ", "%s%s",
                    i == 0 && causes->is_same_work ? "with " : "",
                    describe_count(&causes->counts[i]));
    if (phases)
        append_text(&text, "; ", "%s", phases);
    return text;
}

bool has_causes(const struct causes *causes)
{
    return join_clauses(causes) != NULL;
}

const char *describe_causes(const struct causes *causes)
{
    const char *clauses = join_clauses(causes);
    return clauses ? format_text("Cause: %s.", clauses) : "Cannot tell the cause from the samples.";
}

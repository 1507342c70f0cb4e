/* What differed in how two cases ran, whether or not a parameter says so. */
#include "analysis/causes/evidence.h"

#include "engine/engine.h"
#include "host/host.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "trial/counter_metrics.h"
#include "trial/engine_parameters.h"

#define LEAST_HUGE_PAGE_CHANGE 0.2
/* CPU time and the host's speed are named if they moved by this factor, and by this share of the
 * time's own move. */
#define LEAST_FACTOR 1.05
#define LEAST_SHARE 0.3

/* These give NaN if the case does not tell. */
static double worker_count(const struct bench_case *one_case)
{
    return one_case->workers.count > 0 ? (double)one_case->workers.count
                                       : param_number(&one_case->params, &workers_parameter);
}

static double cpu_count(const struct bench_case *one_case)
{
    double count = 0;
    FOR_EACH (worker, one_case->workers) {
        if (!worker->pinned)
            return NAN;
        const struct worker_place *first = one_case->workers.items;
        while (first->cpu != worker->cpu)
            first++;
        count += first == worker;
    }
    return count > 0 ? count : NAN;
}

static double huge_page_share(const struct bench_case *one_case)
{
    const struct heap_pages *pages = one_case->memory;
    if (!pages || pages->heap_bytes == 0)
        return NAN;
    double share = count_or_nan(pages->huge_page_bytes) / count_or_nan(pages->heap_bytes);
    return share > 1 ? 1 : share;
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

/* Each of these gives a clause, or NULL if the two do not differ. */
static const char *compare_processors(const struct bench_case *base,
                                      const struct bench_case *changed)
{
    const char *before = base->host ? base->host->cpu_model : NULL;
    const char *after = changed->host ? changed->host->cpu_model : NULL;
    return before && after && !same_text(before, after)
               ? format_text("%s against %s", after, before)
               : NULL;
}

static const char *compare_workers(const struct bench_case *base, const struct bench_case *changed)
{
    double before = worker_count(base), after = worker_count(changed);
    return islessgreater(before, after)
               ? format_text("%.0f worker%s against %.0f", after, plural(after), before)
               : NULL;
}

static double allowed_cpus(const struct bench_case *one_case)
{
    return one_case->host ? fmin(one_case->host->topology.cpus, one_case->host->quota_cpus) : NAN;
}

static const char *compare_cpus(const struct bench_case *base, const struct bench_case *changed)
{
    double before = cpu_count(base), after = cpu_count(changed);
    bool follows_workers = before == worker_count(base) && after == worker_count(changed);
    if (islessgreater(before, after) && !follows_workers)
        return format_text("the workers had %.0f CPU%s against %.0f", after, plural(after), before);

    /* CPUs that neither side's workers need explain nothing. */
    before = allowed_cpus(base);
    after = allowed_cpus(changed);
    bool is_a_limit = fmin(before, after) < fmax(worker_count(base), worker_count(changed));
    return islessgreater(before, after) && is_a_limit
               ? format_text("the host allowed %g CPU%s against %g", after, plural(after), before)
               : NULL;
}

static const char *tactic_help(const struct bench_case *one_case, const char *tactic)
{
    const struct engine_type *engine =
        engine_named(or_empty(param_text(&one_case->params, &engine_parameter)));
    for (size_t i = 0; engine && i < MAX_TACTICS; i++)
        if (same_text(engine->tactics[i].name, tactic))
            return format_text(" (by which %s)", engine->tactics[i].help);
    return "";
}

static const char *compare_tactics(const struct bench_case *base, const struct bench_case *changed)
{
    const char *before = param_text(&base->params, &without_parameter);
    const char *after = param_text(&changed->params, &without_parameter), *text = NULL;
    if (same_or_both_null(before, after))
        return NULL;
    if (after)
        append_text(&text, "", "the engine lacks %s%s", after, tactic_help(changed, after));
    if (before)
        append_text(&text, " and ", "%shas %s%s", after ? "" : "the engine ", before,
                    tactic_help(base, before));
    return text;
}

/* NULL unless all pairs give the same clause. */
static const char *common_clause(const struct evidence *evidence,
                                 const char *(*compare)(const struct bench_case *base,
                                                        const struct bench_case *changed))
{
    const char *clause = NULL;
    FOR_EACH (pair, evidence->pairs) {
        const char *own = compare(pair->sides[SIDE_BASE], pair->sides[SIDE_NEW]);
        if (!own || (clause && !same_text(own, clause)))
            return NULL;
        clause = own;
    }
    return clause;
}

static const char *compare_huge_pages(const struct evidence *evidence)
{
    double shares[SIDES] = {0};
    FOR_EACH (pair, evidence->pairs)
        for (enum side side = 0; side < SIDES; side++)
            shares[side] += huge_page_share(pair->sides[side]) / (double)evidence->pairs.count;
    if (!(fabs(shares[SIDE_NEW] - shares[SIDE_BASE]) >= LEAST_HUGE_PAGE_CHANGE))
        return NULL;
    return format_text("%s pages (%.0f%% of the heap in huge pages against %.0f%%)",
                       shares[SIDE_NEW] < shares[SIDE_BASE] ? "small" : "huge",
                       100 * shares[SIDE_NEW], 100 * shares[SIDE_BASE]);
}

void find_recorded_conditions(const struct evidence *evidence, struct causes *causes)
{
    causes->conditions[CONDITION_PROCESSOR] = common_clause(evidence, compare_processors);
    causes->conditions[CONDITION_WORKERS] = common_clause(evidence, compare_workers);
    causes->conditions[CONDITION_CPUS] = common_clause(evidence, compare_cpus);
    causes->conditions[CONDITION_HUGE_PAGES] = compare_huge_pages(evidence);
    causes->conditions[CONDITION_TACTIC] = common_clause(evidence, compare_tactics);
}

/* The share of the pause for which the mean worker ran. */
static struct numbers read_running_share(const struct bench_case *one_case, const void *time)
{
    struct numbers shares =
        fork_medians(one_case, &(struct metric){.quotient = {&cpu_ns_metric, time}});
    FOR_EACH (share, shares)
        *share = fmin(*share / worker_count(one_case), 1);
    return shares;
}

/* Whether a quantity surely moved, and enough. It grows with the time if `direction` is 1, and
 * falls if it is -1. */
static bool explains_time(const struct pooled *pooled, double direction,
                          const struct causes *causes)
{
    struct estimate ratio = pooled_ratio(pooled, CAUSE_LEVEL / 2);
    return excludes(ratio, 1) && fabs(log(ratio.value)) >= log(LEAST_FACTOR) &&
           direction * log(ratio.value) / log(causes->time_ratio.value) >= LEAST_SHARE;
}

/* Preemptions come only with this: any longer pause has more of them. */
static const char *compare_cpu_time(const struct evidence *evidence, const struct causes *causes)
{
    AUTO_POOLED struct pooled shares =
        pool_forks(evidence, read_running_share, evidence->time, EVENLY);
    if (!explains_time(&shares, -1, causes))
        return NULL;
    const char *text = format_text("CPU time was %.0f%% of the workers' wall time against %.0f%%",
                                   100 * pooled_median(&shares, SIDE_NEW),
                                   100 * pooled_median(&shares, SIDE_BASE));
    AUTO_POOLED struct pooled preemptions = pool_metric(evidence, &preemptions_metric, EVENLY);
    struct estimate more = pooled_difference(&preemptions, CAUSE_LEVEL);
    double after = pooled_median(&preemptions, SIDE_NEW);
    if (excludes(more, 0) && fabs(more.value) >= 1 && more.value * evidence->change_ns > 0)
        append_text(&text, ", ", "with %.0f preemption%s against %.0f", after, plural(round(after)),
                    pooled_median(&preemptions, SIDE_BASE));
    return text;
}

static const char *compare_host_speed(const struct evidence *evidence, const struct causes *causes)
{
    AUTO_POOLED struct pooled times = pool_metric(evidence, &reference_ns_metric, EVENLY);
    if (!explains_time(&times, 1, causes))
        return NULL;
    struct estimate ratio = pooled_ratio(&times, CAUSE_LEVEL);
    return format_text("the host was %s (a fixed loop took %.2f to %.2f times as long)",
                       ratio.value > 1 ? "slower" : "faster", ratio.low, ratio.high);
}

void find_measured_conditions(const struct evidence *evidence, struct causes *causes)
{
    FOR_EACH (pair, evidence->pairs)
        if (worker_count(pair->sides[SIDE_BASE]) != worker_count(pair->sides[SIDE_NEW]))
            return;
    /* CPU time covers a whole sample, so it cannot be set against the time of one phase. */
    if (evidence->time == PAUSE_METRIC(PAUSE_NS))
        causes->conditions[CONDITION_CPU_TIME] = compare_cpu_time(evidence, causes);
    causes->conditions[CONDITION_HOST_SPEED] = compare_host_speed(evidence, causes);
}

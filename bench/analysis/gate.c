#include "analysis/gate.h"

#include "trial/engine_parameters.h"

struct comparison *comparison_create(const struct gate *gate)
{
    struct comparison *comparison = allocate_lasting(sizeof *comparison);
    comparison->threshold = gate->threshold;
    comparison->level = GATE_LEVEL;
    comparison->strict = gate->is_strict;
    return comparison;
}

static struct case_index index_gated_cases(const struct gate *gate, const struct result *result)
{
    AUTO_FREE struct cases gated = {0};
    FOR_EACH_VALUE (one_case, result->cases)
        if (is_gated(gate, one_case))
            APPEND(gated, one_case);
    return index_cases(&gated, NULL);
}

static void note_circumstances(struct texts *notes, const struct result *base,
                               const struct result *changed)
{
    const char *differences = host_differences(base->host, changed->host);
    if (differences)
        APPEND(*notes, format_text("THE HOST CHANGED, so a difference may be the machine's and not "
                                   "the build's: %s.",
                                   differences));
    if (!base->complete || !changed->complete)
        APPEND(*notes, "A run was cut short, or lacks a shard.");
}

struct comparison *compare_results(const struct gate *gate, const struct result *base,
                                   const struct result *changed)
{
    AUTO_INDEX struct case_index before = index_gated_cases(gate, base);
    AUTO_INDEX struct case_index after = index_gated_cases(gate, changed);
    size_t in_both = 0;
    FOR_EACH_VALUE (one_case, before.cases)
        in_both += find_case(&after, one_case) != NULL;
    double level = GATE_LEVEL / (double)max_size(in_both, 1);

    struct comparison *comparison = comparison_create(gate);
    FOR_EACH_VALUE (one_case, before.cases) {
        struct bench_case *sides[SIDES] = {one_case, find_case(&after, one_case)};
        APPEND(comparison->judgements, judge(gate, sides, SEPARATE_RUNS, level));
    }
    FOR_EACH_VALUE (one_case, after.cases) {
        struct bench_case *sides[SIDES] = {NULL, one_case};
        if (!find_case(&before, one_case))
            APPEND(comparison->judgements, judge(gate, sides, SEPARATE_RUNS, level));
    }
    note_circumstances(&comparison->notes, base, changed);
    return comparison;
}

size_t count_verdicts(const struct comparison *comparison, enum verdict verdict)
{
    size_t count = 0;
    FOR_EACH (judgement, comparison->judgements)
        count += judgement->verdict == verdict;
    return count;
}

const char *engine_name_of(const struct bench_case *one_case)
{
    return param_text(&one_case->params, &engine_parameter);
}

bool is_in_pool(const struct pooled_judgement *pool, const struct judgement *judgement)
{
    /* Code layout alone could move a short case by so much that the mean would follow. */
    bool is_short = metric_unit(pool->metric) == UNIT_NS &&
                    judgement->min_time_ns > pool->threshold * judgement->medians[SIDE_BASE];
    return !is_short && judgement->metric == pool->metric && follows_speed(pool->metric) &&
           !is_counted(judgement->subject) && same_or_both_null(judgement->group, pool->group) &&
           (!pool->engine || same_text(engine_name_of(judgement->subject), pool->engine));
}

const struct pooled_judgement *pool_of(const struct comparison *comparison,
                                       const struct judgement *judgement)
{
    FOR_EACH (pool, comparison->pools)
        if (is_in_pool(pool, judgement))
            return pool;
    return NULL;
}

bool has_regression(const struct comparison *comparison)
{
    FOR_EACH (pool, comparison->pools)
        if (pool->verdict == VERDICT_SLOWER)
            return true;
    return count_verdicts(comparison, VERDICT_SLOWER) > 0;
}

size_t count_excused_cases(const struct comparison *comparison)
{
    size_t count = 0;
    FOR_EACH (judgement, comparison->judgements)
        count += judgement->verdict == VERDICT_INCONCLUSIVE && judgement->is_excused;
    return count;
}

size_t count_open_cases(const struct comparison *comparison)
{
    return count_verdicts(comparison, VERDICT_MISSING) +
           count_verdicts(comparison, VERDICT_INCONCLUSIVE) - count_excused_cases(comparison);
}

enum exit_status gate_status(const struct gate *gate, const struct comparison *comparison,
                             struct evac_error *error)
{
    size_t missing = count_verdicts(comparison, VERDICT_MISSING);
    if (missing == comparison->judgements.count) {
        if (gate->metric)
            error_format(error, "no case with equal parameters has the metric '%s' on both sides",
                         gate->metric->key);
        else
            error_format(error, "no case is on both sides with equal parameters, the same heap and "
                                "two forks or more, so nothing was compared");
        return EXIT_USAGE;
    }
    bool fails_strictly = comparison->strict && count_open_cases(comparison) > 0;
    return has_regression(comparison) || fails_strictly ? EXIT_REGRESSION : EXIT_DONE;
}

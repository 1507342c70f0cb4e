#include "analysis/judging.h"

#include "jvm/java.h"
#include "model/common_parameters.h"
#include "stats/ratio.h"

/* A criterion with fewer forks behind it stays open, however narrow its interval. */
enum { FORKS_TO_DECIDE = 5 };

#define HOLDS "holds"
#define FAILS "fails"
#define OPEN "open"

/* The two cases of a criterion's ratio. They are one case if it contrasts no parameter. */
struct pair {
    const struct bench_case *over;
    const struct bench_case *under;
};

struct pairs {
    VECTOR_MEMBERS(struct pair);
};

bool needs_java(const struct benchmark *benchmark)
{
    return setting_values(benchmark->defaults, &java_parameter) != NULL;
}

/* "least" and "most" are among `cases`, which must have two values. "bind" is any "bind:N". */
static bool has_value(const struct bench_case *one_case, struct setting wanted,
                      const struct cases *cases)
{
    if (!wanted.parameter)
        return true;
    struct value value = param_value(&one_case->params, wanted.parameter);
    bool is_least = same_text(wanted.values, "least");
    if (is_least || same_text(wanted.values, "most")) {
        double least = INFINITY, most = -INFINITY;
        FOR_EACH_VALUE (other, *cases) {
            least = fmin(least, param_number(&other->params, wanted.parameter));
            most = fmax(most, param_number(&other->params, wanted.parameter));
        }
        return least < most && value.number == (is_least ? least : most);
    }
    const char *spelled = spell_value(wanted.parameter, value);
    return same_text(spelled, wanted.values) ||
           starts_with(spelled, format_text("%s:", wanted.values));
}

static struct cases cases_for(const struct criterion *criterion, const struct operand *operand,
                              const struct cases *cases)
{
    struct cases chosen = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (has_value(one_case, criterion->only, cases) &&
            has_value(one_case, (struct setting){criterion->contrast, operand->value}, cases))
            APPEND(chosen, one_case);
    return chosen;
}

/* `cases` are those of the criterion's benchmark. */
static struct pairs pairs_for(const struct criterion *criterion, const struct cases *cases)
{
    AUTO_FREE struct cases overs = cases_for(criterion, &criterion->over, cases);
    AUTO_FREE struct cases unders = cases_for(criterion, &criterion->under, cases);
    AUTO_INDEX struct case_index partners = index_cases(&unders, PARAMETERS(criterion->contrast));
    struct pairs pairs = {0};
    FOR_EACH_VALUE (over, overs) {
        const struct bench_case *under = find_case(&partners, over);
        if (under)
            APPEND(pairs, {over, under});
    }
    return pairs;
}

static const char *options_needed_by(const struct criterion *criterion)
{
    const char *needed = "";
    if (criterion->contrast)
        needed = format_text("--%s at %s and at %s", option_name(criterion->contrast),
                             criterion->over.value, criterion->under.value);
    if (criterion->only.parameter)
        append_text(&needed, ", with ", "--%s at %s", option_name(criterion->only.parameter),
                    criterion->only.values);
    return needed;
}

bool check_comparable(const struct experiment *experiment, const struct cases *cases,
                      struct evac_error *error)
{
    for (const struct criterion *criterion = experiment->criteria; criterion->what; criterion++) {
        AUTO_FREE struct cases own = cases_of(cases, criterion->benchmark);
        AUTO_FREE struct pairs pairs = pairs_for(criterion, &own);
        if (own.count > 0 && pairs.count == 0)
            return FAIL(error,
                        "these options leave nothing to compare: it takes %s; lists look like 1,2",
                        options_needed_by(criterion));
    }
    return true;
}

static double fork_value(const struct criterion *criterion, const struct operand *operand,
                         const struct bench_case *one_case, uint64_t fork)
{
    const struct metric *metric = operand->metric ? operand->metric : criterion->over.metric;
    struct samples samples = fork_samples(one_case, fork);
    AUTO_FREE struct numbers values = {0};
    FOR_EACH (sample, samples) {
        double value = sample_value(sample, metric);
        if (!isnan(value) && (!criterion->mixed_pauses_only || sample->kind == PAUSE_MIXED))
            APPEND(values, value);
    }
    return quantile(&values, criterion->quantile > 0 ? criterion->quantile : 0.5);
}

/* The case may be NULL. */
static const char *label_of(const struct criterion *criterion, const struct operand *operand,
                            const struct bench_case *one_case)
{
    if (operand->label)
        return operand->label;
    const struct parameter *contrast = criterion->contrast;
    const char *value =
        one_case ? spell_value(contrast, param_value(&one_case->params, contrast)) : operand->value;
    return format_text("%s=%s", option_name(contrast), value);
}

/* The criterion, with nothing measured yet. The pair's cases may be NULL. */
static struct criterion_outcome state_criterion(const struct criterion *criterion, struct pair pair)
{
    return (struct criterion_outcome){
        .what = criterion->what,
        .quantity = criterion->quantity,
        .unit = criterion->unit,
        .over = {label_of(criterion, &criterion->over, pair.over), NO_ESTIMATE},
        .under = {label_of(criterion, &criterion->under, pair.under), NO_ESTIMATE},
        .ratio = NO_ESTIMATE,
        .divisor = 1,
        .at_least = criterion->at_least > 0 ? criterion->at_least : NAN,
        .at_most = criterion->at_most > 0 ? criterion->at_most : NAN,
        .outcome = OPEN,
    };
}

/* A comparison with the bound that is NaN is false. */
static const char *outcome_of(const struct criterion_outcome *measured)
{
    struct estimate ratio = measured->ratio;
    if (measured->forks < FORKS_TO_DECIDE)
        return OPEN;
    if (ratio.low >= measured->at_least || ratio.high <= measured->at_most)
        return HOLDS;
    return ratio.high < measured->at_least || ratio.low > measured->at_most ? FAILS : OPEN;
}

/* Forks are paired, as they ran in the same round. */
static struct criterion_outcome measure_pair(const struct criterion *criterion, struct pair pair)
{
    AUTO_FREE struct numbers overs = {0};
    AUTO_FREE struct numbers unders = {0};
    for (uint64_t fork = 0; fork < forks_done(pair.over) && fork < forks_done(pair.under); fork++) {
        double over = fork_value(criterion, &criterion->over, pair.over, fork);
        double under = fork_value(criterion, &criterion->under, pair.under, fork);
        if (!isnan(over / under)) {
            APPEND(overs, over);
            APPEND(unders, under);
        }
    }
    struct criterion_outcome measured = state_criterion(criterion, pair);
    measured.forks = overs.count;
    measured.divisor = fmax(param_number(&pair.over->params, criterion->per), 1);
    measured.ratio = ratio_of_pairs(&overs, &unders, DESCRIPTIVE_LEVEL);
    measured.ratio.value /= measured.divisor;
    measured.ratio.low /= measured.divisor;
    measured.ratio.high /= measured.divisor;
    measured.outcome = outcome_of(&measured);

    /* Last, because taking a median sorts each list, which undoes the pairing. */
    measured.over.estimate = estimate_median(&overs);
    measured.under.estimate = estimate_median(&unders);
    return measured;
}

static uint64_t workers_of(const struct bench_case *one_case)
{
    return param_count(&one_case->params, &workers_parameter);
}

static uint64_t most_workers(const struct cases *cases)
{
    uint64_t workers = 0;
    FOR_EACH_VALUE (one_case, *cases)
        workers = max_size(workers, workers_of(one_case));
    return workers;
}

/* In a sweep of workers, the pairs that have too few say nothing against the claim. */
static bool tests_claim(const struct criterion *criterion, struct pair pair, uint64_t least_workers)
{
    if (max_size(workers_of(pair.over), workers_of(pair.under)) < least_workers &&
        criterion->only.parameter != &workers_parameter)
        return false;
    return !criterion->applies || forks_done(pair.over) == 0 ||
           criterion->applies(pair.over, pair.under);
}

/* Adds to the outcome's `measured`. False if there are pairs, but none tests the claim. */
static bool test_criterion(const struct experiment *experiment, const struct criterion *criterion,
                           const struct cases *cases, struct experiment_outcome *outcome)
{
    AUTO_FREE struct cases own = cases_of(cases, criterion->benchmark);
    AUTO_FREE struct pairs pairs = pairs_for(criterion, &own);
    struct params varying = varying_parameters(&own);
    uint64_t least_workers = min_size(experiment->cores, most_workers(&own));
    size_t before = outcome->measured.count;
    FOR_EACH (pair, pairs) {
        if (!tests_claim(criterion, *pair, least_workers))
            continue;
        struct criterion_outcome measured = measure_pair(criterion, *pair);
        measured.case_name = describe_case(pair->over, &varying, PARAMETERS(criterion->contrast));
        APPEND(outcome->measured, measured);
    }
    if (pairs.count == 0)
        APPEND(outcome->measured, state_criterion(criterion, (struct pair){0}));
    return outcome->measured.count > before;
}

static bool any_warns(const struct cases *cases, const char *key)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (texts_contain(&one_case->warnings, key))
            return true;
    return false;
}

static bool compares_times(const struct experiment *experiment)
{
    for (const struct criterion *criterion = experiment->criteria; criterion->what; criterion++)
        if (criterion->unit == UNIT_NS)
            return true;
    return false;
}

/* Why the cases cannot speak for or against the claim, or NULL. */
static const char *why_unfair(const struct experiment *experiment, const struct cases *cases,
                              const struct result *result)
{
    if (any_warns(cases, "oversubscribed") || any_warns(cases, "cpu-quota"))
        return "its workers shared CPUs";
    if (experiment->nodes > 1 &&
        (any_warns(cases, "made-up-topology") || any_warns(cases, "numa-refused") ||
         any_warns(cases, "numa-spilled") || any_warns(cases, "unpinned")))
        return "its workers and pages were not placed as asked";
    if (cases->count > 0 && most_workers(cases) < experiment->cores)
        return "it had too few workers for the claim";
    if (compares_times(experiment) && warning_text(result, "slow-build"))
        return "the times of an unoptimised build mean little";
    if (compares_times(experiment) && warning_text(result, "overlap"))
        return "another evacbench was running";
    return NULL;
}

static bool any_criterion(const struct experiment_outcome *outcome, const char *wanted)
{
    FOR_EACH (measured, outcome->measured)
        if (same_text(measured->outcome, wanted))
            return true;
    return false;
}

/* Why the criteria give no verdict, or NULL. One that fails decides, whatever the others do. */
static const char *why_undecided(const struct experiment_outcome *outcome, bool is_all_tested)
{
    if (any_criterion(outcome, FAILS))
        return NULL;
    if (!is_all_tested)
        return "no case met the conditions of the claim";
    if (any_criterion(outcome, OPEN))
        return "an interval spans its threshold, or has under five forks behind it; more --forks "
               "would narrow it";
    return NULL;
}

void judge_experiment(const struct experiment *experiment, const struct result *result,
                      struct experiment_outcome *outcome)
{
    AUTO_FREE struct cases cases = {0};
    FOR_EACH_VALUE (one_case, result->cases)
        if (same_text(one_case->experiment, experiment->name))
            APPEND(cases, one_case);

    bool is_all_tested = true;
    outcome->measured.count = 0;
    for (const struct criterion *criterion = experiment->criteria; criterion->what; criterion++) {
        if (needs_java(criterion->benchmark) && !outcome->with_java)
            continue;
        if (!test_criterion(experiment, criterion, &cases, outcome) && !criterion->is_optional)
            is_all_tested = false;
    }

    const char *doubt = why_unfair(experiment, &cases, result);
    if (!doubt)
        doubt = why_undecided(outcome, is_all_tested);
    outcome->reason = outcome->needs ? NULL : doubt;
    if (outcome->needs)
        outcome->verdict = "needs-other-hardware";
    else if (doubt)
        outcome->verdict = "inconclusive";
    else
        outcome->verdict = any_criterion(outcome, FAILS) ? "not-reproduced" : "reproduced";
}

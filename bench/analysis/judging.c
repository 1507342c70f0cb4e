#include "analysis/judging.h"

#include "analysis/pause_series.h"
#include "base/console.h"
#include "model/summary.h"
#include "render/figures/figure.h"
#include "results/result_file.h"

#include <stdlib.h>

/* Five forks reach it. */
#define LEAST_COVERAGE 0.9

/* "least" and "most" take cases with two values. "bind" stands for any "bind:N". */
static bool has_value(const json_t *one_case, struct setting wanted, const json_t *cases)
{
    if (!wanted.key)
        return true;
    const json_t *value = json_object_get(params_of(one_case), wanted.key);
    bool is_least = same_text(wanted.values, "least");
    if (is_least || same_text(wanted.values, "most")) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < json_array_size(cases); i++) {
            least = fmin(least, get_number(params_of(json_array_get(cases, i)), wanted.key));
            most = fmax(most, get_number(params_of(json_array_get(cases, i)), wanted.key));
        }
        return least < most && number_or_nan(value) == (is_least ? least : most);
    }
    char *spelled = spell_parameter(wanted.key, value);
    spelled[strcspn(spelled, ":")] = '\0';
    bool is_same = same_text(spelled, wanted.values);
    free(spelled);
    return is_same;
}

static json_t *cases_with(const struct criterion *criterion, const char *value, const json_t *cases)
{
    json_t *chosen = json_array(), *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case)
        if (has_value(one_case, criterion->only, cases) &&
            has_value(one_case, (struct setting){criterion->contrast, value}, cases))
            json_array_append(chosen, one_case);
    return chosen;
}

/* A new array of [over, under]. `cases` are those of the criterion's benchmark. */
static json_t *pairs_for(const struct criterion *criterion, const json_t *cases)
{
    json_t *overs = cases_with(criterion, criterion->over.value, cases);
    json_t *unders = cases_with(criterion, criterion->under.value, cases);
    json_t *twins = index_cases(unders, criterion->contrast), *pairs = json_array(), *over;
    size_t i;
    json_array_foreach (overs, i, over) {
        json_t *under = find_case(twins, over, criterion->contrast);
        if (under)
            json_array_append_new(pairs, json_pack("[OO]", over, under));
    }
    json_decref(overs);
    json_decref(unders);
    json_decref(twins);
    return pairs;
}

bool check_comparable(const struct experiment *experiment, const json_t *cases,
                      struct evac_error *error)
{
    bool good = true;
    for (const struct criterion *criterion = experiment->criteria; good && criterion->what;
         criterion++) {
        json_t *own = cases_of(cases, benchmark_named(criterion->benchmark)),
               *pairs = pairs_for(criterion, own);
        good = json_array_size(own) == 0 || json_array_size(pairs) > 0;
        if (!good) {
            char *needed = NULL;
            if (criterion->contrast)
                needed = format_text("--%s at %s and at %s", option_name(criterion->contrast).text,
                                     criterion->over.value, criterion->under.value);
            if (criterion->only.key)
                append_text(&needed, ", with ", "--%s at %s", option_name(criterion->only.key).text,
                            criterion->only.values);
            error_format(error,
                         "these options leave nothing to compare: it takes %s; lists look like 1,2",
                         needed);
            free(needed);
        }
        json_decref(own);
        json_decref(pairs);
    }
    return good;
}

static double fork_value(const struct criterion *criterion, const struct operand *operand,
                         const json_t *one_case, uint64_t fork)
{
    if (!operand->metric && !operand->derive)
        operand = &criterion->over;
    json_t *samples = series_of_fork(one_case, fork).samples, *sample;
    double *values = allocate(json_array_size(samples), sizeof *values);
    size_t count = 0, i;
    json_array_foreach (samples, i, sample) {
        values[count] = operand->derive
                            ? operand->derive(sample)
                            : sample_value(benchmark_of(one_case), sample, operand->metric);
        if (isfinite(values[count]) &&
            (!criterion->kind || same_text(get_text(sample, "kind"), criterion->kind)))
            count++;
    }
    double value = quantile(values, count, criterion->quantile > 0 ? criterion->quantile : 0.5);
    free(values);
    json_decref(samples);
    return value;
}

static json_t *describe_operand(const struct criterion *criterion, const struct operand *operand,
                                const json_t *one_case, struct estimate estimate)
{
    json_t *description = estimate_to_json(estimate);
    if (operand->label) {
        set_text(description, "label", operand->label);
    } else {
        char *value =
            one_case ? spell_parameter(criterion->contrast,
                                       json_object_get(params_of(one_case), criterion->contrast))
                     : format_text("%s", operand->value);
        json_object_set_new(description, "label",
                            json_sprintf("%s=%s", option_name(criterion->contrast).text, value));
        free(value);
    }
    return description;
}

static const char *outcome_of(const struct criterion *criterion, struct estimate ratio)
{
    double least = criterion->at_least,
           most = criterion->at_most > 0 ? criterion->at_most : INFINITY;
    if (!(ratio.coverage >= LEAST_COVERAGE))
        return "open";
    if (ratio.low >= least && ratio.high <= most)
        return "holds";
    return ratio.high < least || ratio.low > most ? "fails" : "open";
}

/* Forks are paired, as they ran in the same round. With no cases, it only states the criterion. */
static json_t *compare_pair(const struct criterion *criterion, const json_t *over,
                            const json_t *under)
{
    size_t forks = min_size(forks_done(over), forks_done(under)), count = 0;
    double *overs = allocate(3 * forks, sizeof *overs), *unders = overs + forks,
           *ratios = unders + forks;
    double divisor = criterion->per ? fmax(get_number(params_of(over), criterion->per), 1) : 1;
    for (size_t fork = 0; fork < forks; fork++) {
        overs[count] = fork_value(criterion, &criterion->over, over, fork);
        unders[count] = fork_value(criterion, &criterion->under, under, fork);
        ratios[count] = overs[count] / unders[count] / divisor;
        if (!isnan(ratios[count]))
            count++;
    }
    struct estimate ratio = estimate_median(ratios, count);
    json_t *finding = json_pack(
        "{ss ss ss so so so sf sI so so ss}", "what", criterion->what, "quantity",
        criterion->quantity, "unit", unit_name(criterion->unit), "over",
        describe_operand(criterion, &criterion->over, over, estimate_median(overs, count)), "under",
        describe_operand(criterion, &criterion->under, under, estimate_median(unders, count)),
        "ratio", estimate_to_json(ratio), "divisor", divisor, "forks", (json_int_t)count,
        "at_least", json_number(criterion->at_least > 0 ? criterion->at_least : NAN), "at_most",
        json_number(criterion->at_most > 0 ? criterion->at_most : NAN), "outcome",
        outcome_of(criterion, ratio));
    free(overs);
    return finding;
}

static uint64_t most_workers(const json_t *cases)
{
    uint64_t workers = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        workers = max_size(workers, get_count(params_of(json_array_get(cases, i)), "workers"));
    return workers;
}

/* In a sweep of workers, the pairs that have too few say nothing against the claim. */
static bool speaks_to(const struct criterion *criterion, const json_t *pair, uint64_t least_workers)
{
    const json_t *over = json_array_get(pair, 0), *under = json_array_get(pair, 1);
    if (most_workers(pair) < least_workers && !same_text(criterion->only.key, "workers"))
        return false;
    return !criterion->applies || forks_done(over) == 0 || criterion->applies(over, under);
}

/* False if it adds none. */
static bool add_findings(const struct experiment *experiment, const struct criterion *criterion,
                         const json_t *cases, json_t *findings)
{
    json_t *pairs = pairs_for(criterion, cases), *varying = varying_parameters(cases), *pair;
    size_t before = json_array_size(findings), i;
    uint64_t least_workers = min_size(experiment->cores, most_workers(cases));
    json_array_foreach (pairs, i, pair) {
        if (!speaks_to(criterion, pair, least_workers))
            continue;
        const json_t *over = json_array_get(pair, 0);
        json_t *finding = compare_pair(criterion, over, json_array_get(pair, 1));
        char *name = describe_case(over, varying, criterion->contrast, NULL);
        set_text(finding, "case", name);
        free(name);
        json_array_append_new(findings, finding);
    }
    if (json_array_size(pairs) == 0)
        json_array_append_new(findings, compare_pair(criterion, NULL, NULL));
    json_decref(pairs);
    json_decref(varying);
    return json_array_size(findings) > before;
}

static bool any_warns(const json_t *cases, const char *key)
{
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (has_warning(json_array_get(cases, i), key))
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
static const char *unfairness_of(const struct experiment *experiment, const json_t *cases,
                                 const json_t *run_warnings)
{
    if (any_warns(cases, "oversubscribed") || any_warns(cases, "cpu-quota"))
        return "its workers shared CPUs";
    if (experiment->nodes > 1 &&
        (any_warns(cases, "made-up-topology") || any_warns(cases, "numa-refused") ||
         any_warns(cases, "numa-spilled") || any_warns(cases, "unpinned")))
        return "its workers and pages were not placed as asked";
    if (json_array_size(cases) > 0 && most_workers(cases) < experiment->cores)
        return "it had too few workers for the claim";
    if (compares_times(experiment) && json_object_get(run_warnings, "slow-build"))
        return "the times of an unoptimised build mean little";
    if (compares_times(experiment) && json_object_get(run_warnings, "overlap"))
        return "another evacbench was running";
    return NULL;
}

static size_t count_outcomes(const json_t *findings, const char *outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += same_text(get_text(json_array_get(findings, i), "outcome"), outcome);
    return count;
}

/* Why they give no verdict, or NULL. One criterion that fails decides, whatever the others do. */
static const char *doubt_about(const json_t *findings, bool is_all_tested)
{
    if (count_outcomes(findings, "fails") > 0)
        return NULL;
    if (!is_all_tested)
        return "no case met the conditions of the claim";
    if (count_outcomes(findings, "open") > 0)
        return "an interval spans its threshold, or has under five forks behind it; more --forks "
               "would narrow it";
    return NULL;
}

static void judge(json_t *entry, const json_t *cases, const json_t *run_warnings)
{
    const struct experiment *experiment = experiment_named(get_text(entry, "name"));
    bool is_all_tested = true;
    json_t *findings = json_array();
    for (const struct criterion *criterion = experiment->criteria; criterion->what; criterion++) {
        if (!get_flag(entry, "with_java") && same_text(criterion->benchmark, JAVA_BENCHMARK))
            continue;
        json_t *own = cases_of(cases, benchmark_named(criterion->benchmark));
        if (!add_findings(experiment, criterion, own, findings) && !criterion->is_dispensable)
            is_all_tested = false;
        json_decref(own);
    }
    json_object_set_new(entry, "measured", findings);

    const char *unfairness = unfairness_of(experiment, cases, run_warnings),
               *doubt = unfairness ? unfairness : doubt_about(findings, is_all_tested);
    bool lacks_hardware = get_text(entry, "needs") != NULL;
    set_text(entry, "verdict",
             lacks_hardware                          ? "needs-other-hardware"
             : doubt                                 ? "inconclusive"
             : count_outcomes(findings, "fails") > 0 ? "not-reproduced"
                                                     : "reproduced");
    set_text(entry, "reason", lacks_hardware ? NULL : doubt);
}

void judge_experiments(json_t *result)
{
    size_t i, j;
    json_t *entry, *one_case;
    json_array_foreach (json_object_get(result, "experiments"), i, entry) {
        json_t *own = json_array();
        json_array_foreach (cases_in(result), j, one_case)
            if (same_text(get_text(one_case, "experiment"), get_text(entry, "name")))
                json_array_append(own, one_case);
        judge(entry, own, json_object_get(result, "warnings"));
        json_decref(own);
    }
}

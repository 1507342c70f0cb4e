#include "analysis/findings/questions.h"

#include "analysis/contrast.h"
#include "analysis/pairs/mean_ratio.h"
#include "analysis/pairs/partners.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "stats/ratio.h"
#include "trial/engine_parameters.h"

static void keep_if_any(struct cases *cases, bool (*is_wanted)(const struct bench_case *))
{
    size_t kept = 0;
    FOR_EACH_VALUE (one_case, *cases)
        if (is_wanted(one_case))
            cases->items[kept++] = one_case;
    if (kept > 0)
        cases->count = kept;
}

static bool is_outside_studies(const struct bench_case *one_case)
{
    return !one_case->study;
}

static bool runs_engine(const struct bench_case *one_case)
{
    return has_param(&one_case->params, &engine_parameter);
}

static bool is_comparable(const struct bench_case *one_case)
{
    for (const struct speed_up *const *at = one_case->benchmark->speed_ups; at && *at; at++)
        if ((*at)->is_comparable && !(*at)->is_comparable(&one_case->params))
            return false;
    return true;
}

struct cases main_cases(const struct cases *all, const struct benchmark *benchmark)
{
    struct cases cases = cases_of(all, benchmark);
    keep_if_any(&cases, is_outside_studies);
    keep_if_any(&cases, runs_engine);
    keep_if_any(&cases, is_comparable);
    return cases;
}

const struct metric *main_metric(const struct cases *cases)
{
    const struct bench_case *first = cases->items[0];
    return runs_engine(first) ? PAUSE_METRIC(PAUSE_NS) : headline_metric(first->benchmark);
}

static struct cases cases_with(const struct cases *cases, const struct parameter *parameter,
                               struct value value)
{
    struct cases chosen = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (same_value(param_value(&one_case->params, parameter), value))
            APPEND(chosen, one_case);
    return chosen;
}

/* `pick` is fmin or fmax. */
static double workers_among(const struct cases *cases, double (*pick)(double, double))
{
    double workers = NAN;
    FOR_EACH_VALUE (one_case, *cases)
        workers = pick(workers, param_number(&one_case->params, &workers_parameter));
    return workers;
}

/* NULL if there is no pair. */
static struct contrast *contrast_across(const struct questions *questions,
                                        const struct cases *cases,
                                        const struct parameter *parameter, const char *baseline)
{
    if (cases->count == 0)
        return NULL;
    struct contrast_request request = {parameter, baseline, DEFAULT_GATE};
    request.gate.metric = main_metric(cases);
    struct evac_error no_pair;
    return contrast_cases(&request, cases, questions->is_sharded, &no_pair);
}

/* The engine if that varies, or else another parameter whose values compete; NULL if none does. */
static const struct parameter *contested_parameter(const struct cases *cases)
{
    if (varies(cases, &engine_parameter))
        return &engine_parameter;
    struct params varying = varying_parameters(cases);
    FOR_EACH (param, varying)
        if (param->parameter->is_contested)
            return param->parameter;
    return NULL;
}

/* Engines meet on the fewest workers. The other contests are between ways to share work. */
void ask_contest(const struct cases *cases, struct questions *questions)
{
    const struct parameter *contested = contested_parameter(cases);
    if (!contested)
        return;
    double workers = workers_among(cases, contested == &engine_parameter ? fmin : fmax);
    AUTO_FREE struct cases meeting = cases_with(cases, &workers_parameter, number_value(workers));
    struct contrast *contrast = contrast_across(questions, &meeting, contested, NULL);
    if (contrast)
        APPEND(*questions, {.kind = QUESTION_CONTEST,
                            .contrast = contrast,
                            .workers = param_count(&meeting.items[0]->params, &workers_parameter)});
}

static double workers_of(const struct contrast_group *group)
{
    return param_number(&group->pairs.items[0].subject->params, &workers_parameter);
}

/* Keeps the group with the most workers, and after it the fastest if that is another. */
static void keep_most_and_fastest(struct contrast *contrast)
{
    struct contrast_group most = contrast->groups.items[0], fastest = most;
    FOR_EACH (group, contrast->groups) {
        if (workers_of(group) > workers_of(&most))
            most = *group;
        if (group->mean.value < fastest.mean.value)
            fastest = *group;
    }
    FOR_EACH (group, contrast->groups)
        if (group->pairs.items != most.pairs.items && group->pairs.items != fastest.pairs.items)
            free(group->pairs.items);
    contrast->groups.count = 0;
    APPEND(contrast->groups, most);
    if (fastest.pairs.items != most.pairs.items)
        APPEND(contrast->groups, fastest);
}

static void ask_scaling_of(const struct cases *cases, const char *contender,
                           struct questions *questions)
{
    const char *fewest = spell_value(&workers_parameter, number_value(workers_among(cases, fmin)));
    struct contrast *contrast = contrast_across(questions, cases, &workers_parameter, fewest);
    if (!contrast)
        return;
    size_t worker_counts = contrast->groups.count;
    keep_most_and_fastest(contrast);
    questions->passed_over += worker_counts - contrast->groups.count;
    APPEND(*questions, {.kind = QUESTION_SCALING, .contrast = contrast, .contender = contender});
}

void ask_scaling(const struct cases *cases, struct questions *questions)
{
    const struct parameter *contested = contested_parameter(cases);
    if (!contested) {
        ask_scaling_of(cases, NULL, questions);
        return;
    }
    AUTO_FREE struct texts asked = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        struct value value = param_value(&one_case->params, contested);
        const char *contender = spell_value(contested, value);
        if (texts_contain(&asked, contender))
            continue;
        APPEND(asked, contender);
        AUTO_FREE struct cases own = cases_with(cases, contested, value);
        ask_scaling_of(&own, contender, questions);
    }
}

/* False if the parameter only follows another, as a snapshot's layout does. */
static bool was_swept(const struct contrast *contrast)
{
    FOR_EACH (group, contrast->groups)
        FOR_EACH (pair, group->pairs)
            if (differ_only_in(contrast->parameter, pair->cases))
                return true;
    return false;
}

void ask_settings(const struct cases *cases, struct questions *questions)
{
    const struct parameter *contested = contested_parameter(cases);
    struct params varying = varying_parameters(cases);
    FOR_EACH (param, varying) {
        const struct parameter *parameter = param->parameter;
        if (parameter == contested || parameter == &workers_parameter || parameter->is_input)
            continue;
        struct contrast *contrast = contrast_across(questions, cases, parameter, NULL);
        if (contrast && was_swept(contrast))
            APPEND(*questions, {.kind = QUESTION_SETTING, .contrast = contrast});
    }
}

/*
 * The wider of two intervals. That from whole rounds holds at 95% even if the machine's state moves
 * every pair alike. That from the pairs' own forks guards against false differences at `level`:
 * between equal cases the machine's state cancels, which leaves their errors independent. Across
 * shards it does not cancel, so there whole rounds serve for both.
 */
static void judge_group(struct contrast_group *group, double level)
{
    struct gate gate = DEFAULT_GATE;
    struct ratio_pool pool = {0};
    FOR_EACH (pair, group->pairs) {
        AUTO_FREE struct numbers base = fork_medians(pair->cases[SIDE_BASE], group->metric);
        AUTO_FREE struct numbers changed = fork_medians(pair->cases[SIDE_NEW], group->metric);
        pool_add_pairs(&pool, &changed, &base);
    }
    struct estimate rounds = mean_ratio(group->pairs.items, group->pairs.count, DESCRIPTIVE_LEVEL);
    struct estimate pooled = group->pairing == PAIRED_FORKS
                                 ? pooled_interval(&pool, rounds.value, level)
                                 : mean_ratio(group->pairs.items, group->pairs.count, level);
    group->mean = pooled.high > rounds.high ? pooled : rounds;
    double base_ns = mean_size(group->pairs.items, group->pairs.count, SIDE_BASE).value;
    double threshold = fmax(gate.threshold, gate.min_time_ns / base_ns);
    group->verdict = verdict_of(group->mean, threshold, group->metric);
}

void judge_questions(const struct questions *questions, double level)
{
    size_t means = questions->passed_over;
    FOR_EACH (question, *questions)
        means += question->contrast->groups.count;
    FOR_EACH (question, *questions)
        FOR_EACH (group, question->contrast->groups)
            judge_group(group, level / (double)means);
}

#include "analysis/findings/findings.h"

#include "analysis/counted/count_findings.h"
#include "analysis/findings/answers.h"
#include "analysis/findings/cost_models.h"
#include "analysis/findings/wording.h"
#include "analysis/pause_series.h"
#include "analysis/stops/sentences.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "stats/ratio.h"

/* The chance of any false difference among means, and of any among single cases. */
#define MEANS_LEVEL 0.04
#define CASES_LEVEL 0.01

enum {
    MOST_IN_WORDS = 3, /* benchmarks; more make a suite, and only its first is spoken of */
    MOST_LINES = 10,   /* once there are this many, no detail is added */
    LINE_LENGTH = 95,
};

struct benchmarks {
    VECTOR_MEMBERS(const struct benchmark *);
};

/* Those with cases whose samples repeat one measurement. */
static struct benchmarks repeated_benchmarks(const struct result *result)
{
    struct benchmarks found = {0};
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(&result->cases, benchmark_at(i));
        if (own.count > 0 && !benchmark_at(i)->is_series)
            APPEND(found, benchmark_at(i));
    }
    return found;
}

static size_t count_in_words(const struct benchmarks *benchmarks)
{
    return benchmarks->count > MOST_IN_WORDS ? 1 : benchmarks->count;
}

static bool has_room(const struct findings *findings)
{
    size_t lines = 0;
    FOR_EACH (finding, *findings)
        lines += divide_up(strlen(finding->text), LINE_LENGTH);
    return lines < MOST_LINES;
}

static bool is_asked(const struct questions *questions, const struct benchmark *benchmark,
                     enum question_kind kind)
{
    FOR_EACH (question, *questions)
        if (question->kind == kind && question->contrast->groups.items[0].benchmark == benchmark)
            return true;
    return false;
}

static void find_key_metrics(const struct result *result, const struct benchmark *benchmark,
                             struct findings *findings)
{
    AUTO_FREE struct cases cases = cases_of(&result->cases, benchmark);
    for (const struct column *key = benchmark->key_metrics; key && key->metric; key++)
        find_range(&cases, key->metric, key->heading, findings);
}

/* How fast each contender is, or else how long the cases take; and how that scales. */
static void find_speeds(const struct result *result, const struct benchmark *benchmark,
                        const struct questions *questions, struct findings *findings)
{
    AUTO_FREE struct cases cases = main_cases(&result->cases, benchmark);
    size_t before = findings->count;
    find_key_metrics(result, benchmark, findings);
    FOR_EACH (question, *questions)
        if (question->kind == QUESTION_CONTEST &&
            question->contrast->groups.items[0].benchmark == benchmark)
            find_difference(question, findings);
    if (findings->count == before && !is_asked(questions, benchmark, QUESTION_SETTING))
        find_range(&cases, main_metric(&cases), topic_of(benchmark), findings);
    find_scaling(questions, benchmark, findings);
}

static bool is_ranked(const struct bench_case *one_case)
{
    return one_case->scores.models.count > 1;
}

static bool can_rank_any(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (one_case->scores.leading_models.count > 0)
            return true;
    return false;
}

static void find_in_series(const struct result *result, struct findings *findings)
{
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases cases = main_cases(&result->cases, benchmark_at(i));
        if (cases.count == 0)
            continue;
        if (!isnan(case_median(cases.items[0], &missed_fraction_metric))) {
            find_missed_goals(&cases, DESCRIPTIVE_LEVEL, findings);
            find_range(&cases, &gc_time_fraction_metric, "Time spent in pauses", findings);
            continue;
        }
        AUTO_FREE struct cases ranked = {0};
        FOR_EACH_VALUE (one_case, cases)
            if (is_ranked(one_case))
                APPEND(ranked, one_case);
        if (cases.items[0]->logged && !can_rank_any(&cases))
            continue; /* its own findings have the pauses, and a warning says what it lacks */
        if (ranked.count > 0)
            find_best_models(&ranked, DESCRIPTIVE_LEVEL, findings);
        else if (benchmark_at(i)->is_series)
            find_range(&cases, main_metric(&cases), "The median pause", findings);
    }
}

/* The first clear difference always gets its cause. The rest goes in while there is room. */
static void find_details(const struct questions *questions, struct findings *findings)
{
    bool has_headline = false;
    size_t unsaid = 0, settings = 0;
    FOR_EACH (question, *questions) {
        if (question->kind == QUESTION_SCALING)
            continue;
        if (question->kind == QUESTION_SETTING) {
            if (settings++ > 0 && !has_room(findings)) {
                unsaid++;
                continue;
            }
            find_difference(question, findings);
        }
        const struct contrast_group *headline = headline_of(question);
        if (headline && (!has_headline || has_room(findings)))
            find_cause(headline, findings);
        has_headline |= headline != NULL;
    }
    FOR_EACH (question, *questions)
        if (question->kind == QUESTION_SCALING && !has_headline && headline_of(question)) {
            find_cause(headline_of(question), findings);
            has_headline = true;
        }
    FOR_EACH (question, *questions)
        if (question->kind != QUESTION_SCALING && has_room(findings))
            find_extremes(question, CASES_LEVEL / (double)questions->count, findings);
    if (unsaid > 0)
        ADD_FINDING(findings, "Not said here: %s. 'compare FILE --contrast PARAMETER' shows any.",
                    say_count(unsaid, "more swept parameter"));
}

/* The findings of `reproduce` are its verdicts: its cases belong to unrelated experiments. */
static struct findings list_verdicts(const struct result *result)
{
    struct findings findings = {0};
    AUTO_FREE struct texts verdicts = {0};
    FOR_EACH (experiment, result->experiments)
        texts_include(&verdicts, or_empty(experiment->verdict));
    FOR_EACH_VALUE (verdict, verdicts) {
        const char *names = NULL;
        FOR_EACH (experiment, result->experiments)
            if (same_text(or_empty(experiment->verdict), verdict))
                append_text(&names, ", ", "%s", or_empty(experiment->name));
        ADD_FINDING(&findings, "Published claims, %s: %s.", verdict, or_empty(names));
    }
    return findings;
}

static struct findings find_in_times(const struct result *result)
{
    struct findings findings = {0};
    AUTO_FREE struct benchmarks benchmarks = repeated_benchmarks(result);
    bool is_suite = benchmarks.count > MOST_IN_WORDS;
    benchmarks.count = count_in_words(&benchmarks);

    AUTO_FREE struct questions questions = {.is_sharded = result->sweep.shards > 1};
    FOR_EACH_VALUE (benchmark, benchmarks) {
        AUTO_FREE struct cases cases = main_cases(&result->cases, benchmark);
        ask_contest(&cases, &questions);
        ask_scaling(&cases, &questions);
        ask_settings(&cases, &questions);
    }
    judge_questions(&questions, MEANS_LEVEL);

    FOR_EACH_VALUE (benchmark, benchmarks) {
        find_speeds(result, benchmark, &questions, &findings);
        if (is_suite && !is_asked(&questions, benchmark, QUESTION_SCALING))
            ADD_FINDING(&findings,
                        "Scaling: cannot tell, as no case ran on two numbers of workers.");
    }
    find_in_logs(&result->cases, &findings);
    find_in_series(result, &findings);
    find_details(&questions, &findings);
    return findings;
}

/* Free its cases. */
static struct result timed_part(const struct result *result)
{
    struct result part = *result;
    part.cases = timed_cases(&result->cases);
    return part;
}

struct findings work_out_findings(const struct result *result)
{
    if (result->experiments.count > 0)
        return list_verdicts(result);
    if (result->comparison) /* the two sides of an A/B run are no sweep */
        return (struct findings){0};
    struct result timed = timed_part(result);
    struct findings findings = find_in_times(&timed);
    free(timed.cases.items);
    find_in_counts(&result->cases, &findings);
    if (!result->complete && findings.count > 0)
        ADD_FINDING(&findings, "The run is incomplete: this is of the %s measured so far.",
                    say_count(result->cases.count, "case"));
    return findings;
}

void ensure_findings(struct result *result)
{
    if (result->findings.count > 0)
        return;
    free(result->findings.items);
    result->findings = work_out_findings(result);
}

struct questions other_contests(const struct result *result)
{
    struct questions questions = {.is_sharded = result->sweep.shards > 1};
    struct result timed = timed_part(result);
    AUTO_FREE struct benchmarks benchmarks = repeated_benchmarks(&timed);
    for (size_t i = count_in_words(&benchmarks); i < benchmarks.count; i++) {
        AUTO_FREE struct cases cases = main_cases(&timed.cases, benchmarks.items[i]);
        ask_contest(&cases, &questions);
    }
    free(timed.cases.items);
    judge_questions(&questions, DESCRIPTIVE_LEVEL);
    return questions;
}

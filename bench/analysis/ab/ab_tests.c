#include "analysis/ab/ab_tests.h"

/* The numbers of pairs at which a test can end early. */
static const unsigned early_ends[] = {5, 7, 10, 15, 22, 33, 50, 75, 110, 170, 250, 380};

/* Of a test's level. */
#define FINAL_SHARE 0.5
#define EARLY_SHARE ((1 - FINAL_SHARE) / (double)COUNT_OF(early_ends))

static bool may_end_at(unsigned pairs)
{
    for (size_t i = 0; i < COUNT_OF(early_ends); i++)
        if (pairs == early_ends[i])
            return true;
    return false;
}

static struct bench_case *copy_for_side(const struct bench_case *planned, enum side side)
{
    struct bench_case *copy = case_create(planned->benchmark, &planned->params);
    copy->effort.samples = planned->effort.samples;
    copy->study = planned->study;
    copy->side = side_names[side];
    return copy;
}

struct ab_tests plan_ab_tests(const struct gate_groups *groups)
{
    struct ab_tests tests = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    FOR_EACH (group, *groups)
        FOR_EACH_VALUE (planned, group->cases)
            if (text_number(&identities, case_identity(planned, NULL)) == tests.cases.count)
                APPEND(tests.cases,
                       {{copy_for_side(planned, SIDE_BASE), copy_for_side(planned, SIDE_NEW)},
                        .given = &group->given});
    FOR_EACH (group, *groups) {
        FOR_EACH_VALUE (planned, group->cases) {
            size_t index = text_number(&identities, case_identity(planned, NULL));
            APPEND(tests.of_cases, {&tests.cases.items[index], .group = group});
        }
    }
    return tests;
}

void ab_tests_release(struct ab_tests *tests)
{
    free(tests->cases.items);
    free(tests->of_cases.items);
}

/* The level is split among the cases' tests. This spends `share` of one's. */
static struct judgement judge_case(const struct ab_tests *tests, const struct case_test *test,
                                   double share)
{
    const struct ab_case *measured = test->measured;
    double level = GATE_LEVEL / (double)tests->of_cases.count * share;
    struct judgement judgement = judge(&test->group->gate, measured->sides, PAIRED_FORKS, level);
    judgement.group = test->group->name;
    if (measured->why_missing || measured->pairs == 0) {
        judgement.verdict = VERDICT_MISSING;
        judgement.reason =
            measured->why_missing ? measured->why_missing : "the time ran out before its turn";
        judgement.phase = NULL;
    }
    return judgement;
}

static bool is_case_decided(const struct case_test *test)
{
    const struct ab_case *measured = test->measured;
    enum verdict verdict = test->judgement.verdict;
    if (measured->why_missing || is_counted(measured->sides[SIDE_BASE]))
        return true;
    if (verdict == VERDICT_MISSING) /* as any timed case is after one pair */
        return measured->pairs > 1;
    return verdict != VERDICT_INCONCLUSIVE && (test->is_decided || may_end_at(measured->pairs));
}

void update_ab_tests(struct ab_tests *tests, const struct ab_case *changed)
{
    FOR_EACH (test, tests->of_cases) {
        if (test->measured == changed) {
            test->judgement = judge_case(tests, test, EARLY_SHARE);
            test->is_decided = is_case_decided(test);
        }
    }
}

enum urgency urgency_of(const struct ab_tests *tests, const struct ab_case *ab_case)
{
    enum urgency urgency = URGENCY_NONE;
    FOR_EACH (test, tests->of_cases) {
        if (test->measured != ab_case || test->is_decided)
            continue;
        if (fabs(log(test->judgement.ratio.value)) > log1p(test->judgement.threshold))
            return URGENCY_SUSPECT;
        urgency = URGENCY_OPEN;
    }
    return urgency;
}

struct comparison *conclude_ab_tests(const struct ab_tests *tests, const struct gate *gate)
{
    struct comparison *comparison = comparison_create(gate);
    FOR_EACH (test, tests->of_cases) {
        const struct ab_case *measured = test->measured;
        if (measured->pairs > 0 && !is_gated(&test->group->gate, measured->sides[SIDE_BASE]) &&
            !is_gated(&test->group->gate, measured->sides[SIDE_NEW]))
            continue;
        APPEND(comparison->judgements,
               test->is_decided ? test->judgement : judge_case(tests, test, FINAL_SHARE));
    }
    return comparison;
}

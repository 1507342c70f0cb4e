#include "analysis/ab/ab_tests.h"

#include "analysis/ab/ab_pools.h"
#include "platform/assertions.h"
#include "stats/ratio.h"

#include <limits.h>

/* The numbers of pairs at which a test can end early. */
static const unsigned early_ends[] = {5, 7, 10, 15, 22, 33, 50, 75, 110, 170, 250, 380};
enum { EARLY_ENDS = COUNT_OF(early_ends) };

/* Of a test's level. */
#define FINAL_SHARE 0.5
#define EARLY_SHARE ((1 - FINAL_SHARE) / EARLY_ENDS)

/* The levels of the interval that gives `same`. */
#define EARLY_SAME_LEVEL 0.01
#define FINAL_SAME_LEVEL DESCRIPTIVE_LEVEL

static bool may_end_at(unsigned pairs)
{
    for (size_t i = 0; i < EARLY_ENDS; i++)
        if (pairs == early_ends[i])
            return true;
    return false;
}

static struct ab_case plan_case(const struct bench_case *planned, const struct params *given)
{
    struct ab_case ab_case = {.given = given};
    for (enum side side = 0; side < SIDES; side++) {
        struct bench_case *copy = case_create(planned->benchmark, &planned->params);
        copy->effort.samples = planned->effort.samples;
        copy->study = planned->study;
        copy->side = side_names[side];
        ab_case.sides[side] = copy;
    }
    return ab_case;
}

static struct judgement judge_case(const struct case_test *test, double level)
{
    const struct ab_case *measured = test->measured;
    const struct bench_case *base = measured->sides[SIDE_BASE];
    enum pairing pairing = ab_pairing(base, gated_metric(&test->gate, base));
    struct judgement judgement = judge(&test->gate, measured->sides, pairing, level);
    judgement.group = test->group;
    if (measured->why_missing || measured->pairs == 0) {
        judgement.verdict = VERDICT_MISSING;
        judgement.reason =
            measured->why_missing ? measured->why_missing : "the time ran out before its turn";
        judgement.phase = NULL;
    }
    return judgement;
}

/* Keeps the judgement at that level in the test, and returns its verdict. */
typedef enum verdict judge_at_level(void *test, double level);

static enum verdict judge_case_at(void *test, double level)
{
    struct case_test *of_case = test;
    of_case->judgement = judge_case(of_case, level);
    return of_case->judgement.verdict;
}

static enum verdict judge_pool_at(void *test, double level)
{
    struct pool_test *of_pool = test;
    of_pool->judgement = judge_pool(of_pool, level);
    return of_pool->judgement.verdict;
}

/* Looks for `same`, and failing that for a change. `count` tests share the level. */
static void run_test(judge_at_level *judge_at, void *test, size_t count, bool is_final)
{
    double level = GATE_LEVEL / (double)count;
    if (judge_at(test, is_final ? FINAL_SAME_LEVEL : EARLY_SAME_LEVEL) == VERDICT_SAME)
        return;
    if (judge_at(test, level * EARLY_SHARE) == VERDICT_INCONCLUSIVE && is_final)
        judge_at(test, level * FINAL_SHARE);
}

struct ab_tests plan_ab_tests(const struct gate_groups *groups)
{
    struct ab_tests tests = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    FOR_EACH (group, *groups)
        FOR_EACH_VALUE (planned, group->cases)
            if (text_number(&identities, case_identity(planned, NULL)) == tests.cases.count)
                APPEND(tests.cases, plan_case(planned, &group->given));
    FOR_EACH (group, *groups) {
        FOR_EACH_VALUE (planned, group->cases) {
            size_t index = text_number(&identities, case_identity(planned, NULL));
            GUARANTEE(index < tests.cases.count);
            struct case_test test = {&tests.cases.items[index], .group = group->name,
                                     .gate = group->gate};
            test.judgement = judge_case(&test, GATE_LEVEL);
            APPEND(tests.of_cases, test);
        }
    }
    plan_pools(&tests);
    return tests;
}

void ab_tests_release(struct ab_tests *tests)
{
    release_pools(tests);
    free(tests->cases.items);
    free(tests->of_cases.items);
    free(tests->of_pools.items);
}

/* Whether more pairs could not make it comparable. Any timed case is missing after one. */
static bool stays_missing(const struct case_test *test)
{
    return test->measured->why_missing ||
           (test->judgement.verdict == VERDICT_MISSING && test->measured->pairs > 1);
}

/* A test that is decided may get more pairs for another's sake. It reopens if they disagree. */
static bool is_decided_now(bool was_decided, enum verdict before, enum verdict now, bool may_end)
{
    bool is_verdict = now != VERDICT_INCONCLUSIVE && now != VERDICT_MISSING;
    return is_verdict && (may_end || (was_decided && now == before));
}

/* How much worse than the base the interval allows it to be, as a share. NaN if it has none. */
static double worst_change(struct estimate ratio, const struct metric *metric)
{
    return (is_rate(metric) ? 1 / ratio.low : ratio.high) - 1;
}

static void update_case(const struct ab_tests *tests, struct case_test *test)
{
    enum verdict before = test->judgement.verdict;
    run_test(judge_case_at, test, tests->of_cases.count, false);
    test->is_decided = stays_missing(test) || is_counted(test->judgement.subject) ||
                       is_decided_now(test->is_decided, before, test->judgement.verdict,
                                      may_end_at(test->measured->pairs));
    test->may_be_far_worse = !test->is_decided && test->gate.is_strict &&
                             worst_change(judge_case(test, EARLY_SAME_LEVEL).ratio,
                                          test->judgement.metric) > 2 * test->judgement.threshold;
}

/* A pool has as many pairs as the member with the fewest. */
static void update_pool(const struct ab_tests *tests, struct pool_test *pool)
{
    unsigned pairs = UINT_MAX, members = 0;
    FOR_EACH_VALUE (member, pool->members) {
        if (!stays_missing(member)) {
            pairs = (unsigned)min_size(pairs, member->measured->pairs);
            members++;
        }
    }
    enum verdict before = pool->judgement.verdict;
    run_test(judge_pool_at, pool, tests->of_pools.count, false);
    pool->is_decided =
        members < 2 || is_decided_now(pool->is_decided, before, pool->judgement.verdict,
                                      pairs != pool->pairs && may_end_at(pairs));
    pool->pairs = pairs;
}

static const struct case_test *member_for(const struct pool_test *pool,
                                          const struct ab_case *ab_case)
{
    FOR_EACH_VALUE (member, pool->members)
        if (member->measured == ab_case)
            return member;
    return NULL;
}

void update_ab_tests(struct ab_tests *tests, const struct ab_case *changed)
{
    FOR_EACH (test, tests->of_cases)
        if (test->measured == changed)
            update_case(tests, test);
    FOR_EACH (pool, tests->of_pools)
        if (member_for(pool, changed))
            update_pool(tests, pool);
}

/* Whether the smallest pool of the case is surely within the case's threshold, and not slower. */
static bool pool_vouches_for(const struct ab_tests *tests, const struct judgement *member)
{
    FOR_EACH (pool, tests->of_pools)
        if (is_in_pool(&pool->judgement, member))
            return pool->judgement.verdict != VERDICT_SLOWER &&
                   verdict_of(judge_pool(pool, FINAL_SAME_LEVEL).ratio, member->threshold,
                              member->metric) == VERDICT_SAME;
    return false;
}

/*
 * Among many cases, noise leaves some inconclusive, and a strict gate would fail equal builds. It
 * passes one that can only be faster. It also passes one that looks unchanged and is surely within
 * twice the threshold, if the cases around it did not move.
 */
static bool can_excuse(const struct ab_tests *tests, const struct case_test *test)
{
    struct judgement own = judge_case(test, FINAL_SAME_LEVEL);
    double worst = worst_change(own.ratio, own.metric);
    bool looks_unchanged = fabs(log(own.ratio.value)) < log1p(own.threshold);
    return worst <= own.threshold ||
           (looks_unchanged && worst <= 2 * own.threshold && pool_vouches_for(tests, &own));
}

static enum urgency urgency_of_open_test(double ratio, double threshold)
{
    return fabs(log(ratio)) > log1p(threshold) ? URGENCY_SUSPECT : URGENCY_OPEN;
}

enum urgency urgency_of(const struct ab_tests *tests, const struct ab_case *ab_case)
{
    size_t urgency = URGENCY_NONE;
    FOR_EACH (test, tests->of_cases) {
        if (test->measured != ab_case || test->is_decided)
            continue;
        if (test->may_be_far_worse)
            return URGENCY_SUSPECT;
        urgency = max_size(
            urgency, urgency_of_open_test(test->judgement.ratio.value, test->judgement.threshold));
    }
    FOR_EACH (pool, tests->of_pools) {
        const struct case_test *member = pool->is_decided ? NULL : member_for(pool, ab_case);
        if (member && !stays_missing(member))
            urgency = max_size(urgency, urgency_of_open_test(pool->judgement.ratio.value,
                                                             pool->judgement.threshold));
    }
    return (enum urgency)urgency;
}

static void drop_tests_of_absent_metrics(struct ab_tests *tests)
{
    size_t kept = 0;
    FOR_EACH (test, tests->of_cases) {
        const struct ab_case *measured = test->measured;
        if (measured->pairs == 0 || is_gated(&test->gate, measured->sides[SIDE_BASE]) ||
            is_gated(&test->gate, measured->sides[SIDE_NEW]))
            tests->of_cases.items[kept++] = *test;
    }
    tests->of_cases.count = kept;
}

struct comparison *conclude_ab_tests(struct ab_tests *tests, const struct gate *gate)
{
    struct comparison *comparison = comparison_create(gate);
    release_pools(tests);
    drop_tests_of_absent_metrics(tests);
    FOR_EACH (test, tests->of_cases)
        run_test(judge_case_at, test, tests->of_cases.count, true);
    plan_pools(tests);
    FOR_EACH (pool, tests->of_pools) {
        run_test(judge_pool_at, pool, tests->of_pools.count, true);
        if (pool->judgement.verdict != VERDICT_MISSING)
            APPEND(comparison->pools, pool->judgement);
    }
    FOR_EACH (test, tests->of_cases) {
        test->judgement.is_excused = gate->is_strict &&
                                     test->judgement.verdict == VERDICT_INCONCLUSIVE &&
                                     can_excuse(tests, test);
        APPEND(comparison->judgements, test->judgement);
    }
    return comparison;
}

#include "analysis/ab/ab_pools.h"

#include "analysis/pairs/fork_ratios.h"
#include "stats/ratio.h"

static bool is_planned(const struct ab_tests *tests, const struct pooled_judgement *wanted)
{
    FOR_EACH (pool, tests->of_pools)
        if (pool->judgement.metric == wanted->metric &&
            same_or_both_null(pool->judgement.group, wanted->group) &&
            same_or_both_null(pool->judgement.engine, wanted->engine))
            return true;
    return false;
}

static void add_pool(struct ab_tests *tests, const struct case_test *first, const char *engine)
{
    const struct judgement *member = &first->judgement;
    struct pool_test pool = {.judgement = {.group = member->group,
                                           .engine = engine,
                                           .metric = member->metric,
                                           .threshold = first->gate.pooled_threshold,
                                           .ratio = NO_ESTIMATE,
                                           .verdict = VERDICT_MISSING}};
    if (!is_in_pool(&pool.judgement, member) || is_planned(tests, &pool.judgement))
        return;
    FOR_EACH (test, tests->of_cases)
        if (is_in_pool(&pool.judgement, &test->judgement))
            APPEND(pool.members, test);
    APPEND(tests->of_pools, pool);
}

/* Whether it has one case, or just the cases of an engine's pool. */
static bool says_nothing_new(const struct pool_test *pool)
{
    const char *first = engine_name_of(pool->members.items[0]->judgement.subject);
    bool has_one_engine = first != NULL;
    FOR_EACH_VALUE (member, pool->members)
        has_one_engine &= same_text(engine_name_of(member->judgement.subject), first);
    return pool->members.count < 2 || (!pool->judgement.engine && has_one_engine);
}

void plan_pools(struct ab_tests *tests)
{
    FOR_EACH (test, tests->of_cases)
        if (engine_name_of(test->judgement.subject))
            add_pool(tests, test, engine_name_of(test->judgement.subject));
    FOR_EACH (test, tests->of_cases)
        add_pool(tests, test, NULL);

    size_t kept = 0;
    FOR_EACH (pool, tests->of_pools) {
        if (says_nothing_new(pool))
            free(pool->members.items);
        else
            tests->of_pools.items[kept++] = *pool;
    }
    tests->of_pools.count = kept;
}

void release_pools(struct ab_tests *tests)
{
    FOR_EACH (pool, tests->of_pools)
        free(pool->members.items);
    tests->of_pools.count = 0;
}

/* The cases' pairs ran at different times, so their errors are independent. */
struct pooled_judgement judge_pool(const struct pool_test *pool, double level)
{
    struct pooled_judgement mean = pool->judgement;
    mean.cases_above_one = 0;
    AUTO_FREE VECTOR_OF(struct numbers) sets = {0};
    FOR_EACH_VALUE (member, pool->members) {
        const struct judgement *one = &member->judgement;
        if (one->verdict == VERDICT_MISSING || !is_in_pool(&mean, one) ||
            one->forks[SIDE_BASE] != one->forks[SIDE_NEW])
            continue;
        APPEND(sets, fork_ratios(one->cases, one->metric, one->pairing));
        mean.cases_above_one += one->ratio.value > 1;
    }
    mean.cases = sets.count;
    mean.ratio = sets.count < 2 ? NO_ESTIMATE : mean_of_ratio_sets(sets.items, sets.count, level);
    mean.verdict =
        sets.count < 2 ? VERDICT_MISSING : verdict_of(mean.ratio, mean.threshold, mean.metric);
    FOR_EACH (set, sets)
        free(set->items);
    return mean;
}

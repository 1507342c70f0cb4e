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

static void add_pool(struct ab_tests *tests, const struct judgement *member, const char *engine)
{
    struct pool_test pool = {.judgement = {.group = member->group,
                                           .engine = engine,
                                           .metric = member->metric,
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
            add_pool(tests, &test->judgement, engine_name_of(test->judgement.subject));
    FOR_EACH (test, tests->of_cases)
        add_pool(tests, &test->judgement, NULL);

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

/* As for a case, --min-time raises the threshold where the times are short. */
static double pooled_threshold_for(const struct case_test *member)
{
    struct gate gate = member->gate;
    gate.threshold = gate.pooled_threshold;
    return threshold_for(&gate, member->judgement.subject);
}

/* The cases' pairs ran at different times, so their errors are independent. */
struct pooled_judgement judge_pool(const struct pool_test *pool, double level)
{
    struct pooled_judgement mean = pool->judgement;
    mean.cases = mean.cases_above_one = 0;
    struct ratio_pool errors = {0};
    double log_ratios = 0, log_thresholds = 0;
    FOR_EACH_VALUE (member, pool->members) {
        const struct judgement *one = &member->judgement;
        if (one->verdict == VERDICT_MISSING)
            continue;
        AUTO_FREE struct numbers ratios = fork_ratios(one->cases, one->metric, one->pairing);
        if (ratios.count == 0)
            continue;
        pool_add_pairs(&errors, &ratios, NULL);
        log_ratios += log(one->ratio.value);
        log_thresholds += log1p(pooled_threshold_for(member));
        mean.cases++;
        mean.cases_above_one += one->ratio.value > 1;
    }
    mean.ratio = NO_ESTIMATE;
    mean.verdict = VERDICT_MISSING;
    if (mean.cases < 2)
        return mean;
    mean.threshold = expm1(log_thresholds / (double)mean.cases);
    mean.ratio = pooled_interval(&errors, exp(log_ratios / (double)mean.cases), level);
    mean.verdict = verdict_of(mean.ratio, mean.threshold, mean.metric);
    return mean;
}

#include "analysis/findings/pools.h"

#include "analysis/findings/change_wording.h"
#include "analysis/gate.h"

static const char *name_pool(const struct pooled_judgement *pool)
{
    if (!pool->engine)
        return pool->group ? format_text("The group '%s'", pool->group) : "The new build";
    return pool->group ? format_text("%s, in the group '%s',", pool->engine, pool->group)
                       : pool->engine;
}

static const char *describe_pool(const struct comparison *comparison,
                                 const struct pooled_judgement *pool)
{
    AUTO_FREE VECTOR_OF(struct judgement) members = {0};
    FOR_EACH (judgement, comparison->judgements)
        if (judgement->verdict != VERDICT_MISSING && is_in_pool(pool, judgement))
            APPEND(members, *judgement);
    const char *text = format_text("%s is %s on average: %s is %s times the base's (%s)",
                                   name_pool(pool), verdict_names[pool->verdict], pool->metric->key,
                                   say_ratio(pool->ratio.value), say_interval(pool->ratio));
    if (members.count != pool->cases || members.count == 0) /* as it is of one shard */
        return format_text("%s.", text);
    append_text(&text, ", ", "%s.", or_empty(say_mean(members.items, members.count, "case")));
    add_causes(&text, members.items, members.count);
    return text;
}

/*
 * Whether the pool tells best what happened. If all engines moved, the pool of all does; if some
 * did, theirs do.
 */
static bool is_worth_naming(const struct comparison *comparison,
                            const struct pooled_judgement *pool)
{
    size_t engines = 0, moved = 0;
    bool all_moved = false;
    FOR_EACH (other, comparison->pools) {
        if (other->metric != pool->metric || !same_or_both_null(other->group, pool->group))
            continue;
        engines += other->engine != NULL;
        moved += other->engine && other->verdict == pool->verdict;
        all_moved |= !other->engine && other->verdict == pool->verdict;
    }
    bool is_general = all_moved && (moved == 0 || (moved == engines && engines > 1));
    return is_general == !pool->engine;
}

static enum spread spread_of(const struct comparison *comparison,
                             const struct pooled_judgement *pool)
{
    double direction = pool->ratio.value > 1 ? 1 : -1;
    size_t moved = 0;
    FOR_EACH (judgement, comparison->judgements)
        moved += is_in_pool(pool, judgement) &&
                 direction * log(judgement->ratio.value) >= log1p(pool->threshold);
    return 2 * moved > pool->cases ? MOST_CASES_MOVED : FEW_CASES_MOVED;
}

void add_pool_findings(struct findings *findings, const struct comparison *comparison,
                       enum verdict verdict, enum spread spread)
{
    FOR_EACH (pool, comparison->pools)
        if (pool->verdict == verdict && is_worth_naming(comparison, pool) &&
            spread_of(comparison, pool) == spread)
            ADD_FINDING(findings, "%s", describe_pool(comparison, pool));
}

#include "analysis/findings/differences.h"

#include "analysis/causes.h"
#include "analysis/counted/count_findings.h"
#include "analysis/counted/moved_functions.h"
#include "analysis/findings/wording.h"
#include "analysis/gate.h"

/* The tables have the rest. */
enum { MOST_CASES_NAMED = 3, MOST_GROUPS_NAMED = 4 };

static bool is_difference(enum verdict verdict)
{
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}

static const char *say_ratio(double ratio)
{
    return ratio < 1000 ? format_text("%.*f", ratio < 0.1 ? 3 : 2, ratio) : "over 1000";
}

static const char *say_interval(struct estimate ratio)
{
    if (isnan(ratio.low))
        return "no interval";
    return format_text("%s to %s", say_ratio(ratio.low), say_ratio(ratio.high));
}

/* A count of bytes is not slow. */
static const char *say_verdict(enum verdict verdict, const struct metric *metric)
{
    if (metric_unit(metric) == UNIT_NS || is_rate(metric))
        return verdict_names[verdict];
    return verdict == VERDICT_SLOWER ? "worse" : "better";
}

static const char *say_medians(const struct judgement *judgement)
{
    enum unit unit = metric_unit(judgement->metric);
    return format_text("%s against %s", show_quantity(judgement->medians[SIDE_NEW], unit),
                       show_quantity(judgement->medians[SIDE_BASE], unit));
}

/* Causes account for the whole time, so they are not offered for a part of it or for a count. */
static void add_causes(const char **text, const struct judgement *pairs, size_t count)
{
    const struct metric *metric = pairs->metric;
    if (count == 1 && pairs->functions.count > 0)
        append_text(text, " ", "%s", describe_moved_functions(pairs));
    if (is_counted(pairs->subject))
        return;
    if (metric != case_headline(pairs->subject) && !is_rate(metric))
        return;
    AUTO_FREE struct cases base = {0};
    AUTO_FREE struct cases changed = {0};
    for (const struct judgement *pair = pairs; pair < pairs + count; pair++) {
        if (pair->verdict != VERDICT_MISSING && pair->cases[SIDE_BASE]) {
            APPEND(base, pair->cases[SIDE_BASE]);
            APPEND(changed, pair->cases[SIDE_NEW]);
        }
    }
    struct causes causes = find_causes(&base, &changed, pairs->pairing);
    if (base.count > 0)
        append_text(text, " ", "%s", describe_causes(&causes));
}

/* A verdict and its ratio, with the place of what they judge. */
struct ranked {
    enum verdict verdict;
    double ratio;
    size_t index;
};

struct ranking {
    VECTOR_MEMBERS(struct ranked);
};

/* In the order of the verdicts, and then the largest change first. */
static int by_importance(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    double of_a = fmax(fabs(log(a->ratio)), 0), of_b = fmax(fabs(log(b->ratio)), 0);
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b)
                        : (a->index > b->index) - (a->index < b->index);
}

static void sort_ranking(struct ranking *ranking)
{
    if (ranking->count > 0)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, by_importance);
}

/* "copy (tree, workers=2)". */
static const char *name_case(const struct comparison *comparison, const struct bench_case *subject)
{
    AUTO_FREE struct cases alike = {0};
    FOR_EACH (judgement, comparison->judgements)
        if (judgement->subject->benchmark == subject->benchmark)
            APPEND(alike, judgement->subject);
    struct params naming = telling_parameters(&alike);
    const char *name = describe_case(subject, &naming, NULL);
    return *name ? format_text("%s (%s)", subject->benchmark->name, name)
                 : subject->benchmark->name;
}

static const char *say_change(const struct judgement *judgement)
{
    return format_text("%s is %s times the base's (%s)", judgement->metric->key,
                       say_ratio(judgement->ratio.value), say_interval(judgement->ratio));
}

/* Names the largest changes with that verdict. */
static void add_changes(struct findings *findings, const struct comparison *comparison,
                        const struct ranking *ranking, enum verdict verdict)
{
    size_t count = 0;
    FOR_EACH (ranked, *ranking) {
        if (ranked->verdict != verdict || ++count > MOST_CASES_NAMED)
            continue;
        const struct judgement *judgement = &comparison->judgements.items[ranked->index];
        const char *text = format_text(
            "%s is %s: %s, %s.", name_case(comparison, judgement->subject),
            say_verdict(verdict, judgement->metric), say_change(judgement), say_medians(judgement));
        add_causes(&text, judgement, 1);
        ADD_FINDING(findings, "%s", text);
    }
    if (count > MOST_CASES_NAMED)
        ADD_FINDING(findings, "Also %s, by less: %s.", verdict_names[verdict],
                    say_count(count - MOST_CASES_NAMED, "more case"));
}

/* "the geometric mean of 9 cases, from 1.01 (h2) to 1.05 (scala)". NULL if none has a ratio. */
static const char *say_mean(const struct judgement *pairs, size_t count, const char *noun)
{
    const struct judgement *least = NULL, *most = NULL;
    AUTO_FREE struct cases subjects = {0};
    size_t measured = 0;
    for (const struct judgement *pair = pairs; pair < pairs + count; pair++) {
        APPEND(subjects, pair->subject);
        if (isnan(pair->ratio.value))
            continue;
        measured++;
        least = least && least->ratio.value <= pair->ratio.value ? least : pair;
        most = most && most->ratio.value >= pair->ratio.value ? most : pair;
    }
    if (!least || !most)
        return NULL;
    if (measured == 1)
        return say_medians(least);
    struct params naming = telling_parameters(&subjects);
    return format_text("the geometric mean of %s, from %s (%s) to %s (%s)",
                       say_count(measured, noun), say_ratio(least->ratio.value),
                       describe_case(least->subject, &naming, NULL), say_ratio(most->ratio.value),
                       describe_case(most->subject, &naming, NULL));
}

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

/* Whether most of its cases moved by its threshold. If few did, those say more than the mean. */
static bool is_broad(const struct comparison *comparison, const struct pooled_judgement *pool)
{
    double direction = pool->ratio.value > 1 ? 1 : -1;
    size_t moved = 0;
    FOR_EACH (judgement, comparison->judgements)
        moved += is_in_pool(pool, judgement) &&
                 direction * log(judgement->ratio.value) >= log1p(pool->threshold);
    return 2 * moved > pool->cases;
}

static void add_pools(struct findings *findings, const struct comparison *comparison,
                      enum verdict verdict, bool broad)
{
    FOR_EACH (pool, comparison->pools)
        if (pool->verdict == verdict && is_worth_naming(comparison, pool) &&
            is_broad(comparison, pool) == broad)
            ADD_FINDING(findings, "%s", describe_pool(comparison, pool));
}

static void add_unchanged(struct findings *findings, const struct comparison *comparison)
{
    struct estimate span = NO_ESTIMATE;
    FOR_EACH (judgement, comparison->judgements) {
        if (judgement->verdict == VERDICT_SAME) {
            span.low = fmin(span.low, judgement->ratio.low);
            span.high = fmax(span.high, judgement->ratio.high);
        }
    }
    if (!isnan(span.low))
        ADD_FINDING(findings, "No change that counts in %s: new over base is within %s.",
                    say_count(count_verdicts(comparison, VERDICT_SAME), "case"),
                    say_interval(span));
}

/* The highest ranked with that verdict, or NULL. */
static const struct judgement *first_with(const struct comparison *comparison,
                                          const struct ranking *ranking, enum verdict verdict)
{
    FOR_EACH (ranked, *ranking)
        if (ranked->verdict == verdict)
            return &comparison->judgements.items[ranked->index];
    return NULL;
}

static void add_open(struct findings *findings, const struct comparison *comparison,
                     const struct ranking *ranking)
{
    const struct judgement *open = first_with(comparison, ranking, VERDICT_INCONCLUSIVE);
    size_t count = count_verdicts(comparison, VERDICT_INCONCLUSIVE);
    if (open)
        ADD_FINDING(findings, "Cannot tell whether %s changed%s. %s %s, %s.",
                    say_count(count, "case"),
                    count_excused_cases(comparison) == count ? ", which --strict excuses" : "",
                    count > 1 ? "In the furthest from 1," : "In",
                    name_case(comparison, open->subject), say_change(open));
    const struct judgement *missing = first_with(comparison, ranking, VERDICT_MISSING);
    count = count_verdicts(comparison, VERDICT_MISSING);
    if (missing)
        ADD_FINDING(findings, "Not compared: %s%s %s: %s.", say_count(count, "case"),
                    count > 1 ? ", such as" : ",", name_case(comparison, missing->subject),
                    or_empty(missing->reason));
}

struct findings comparison_findings(const struct comparison *comparison)
{
    AUTO_FREE struct ranking ranking = {0};
    FOR_EACH (judgement, comparison->judgements)
        APPEND(ranking, {judgement->verdict, judgement->ratio.value, ranking.count});
    sort_ranking(&ranking);
    struct findings findings = {0};
    for (enum verdict verdict = VERDICT_SLOWER; is_difference(verdict); verdict++) {
        add_pools(&findings, comparison, verdict, true);
        add_changes(&findings, comparison, &ranking, verdict);
        add_pools(&findings, comparison, verdict, false);
    }
    add_unchanged(&findings, comparison);
    add_open(&findings, comparison, &ranking);
    add_limits_of_counting(comparison, &findings);
    return findings;
}

struct params naming_of_pairs(const struct contrast_group *group)
{
    AUTO_FREE struct cases subjects = {0};
    FOR_EACH (pair, group->pairs)
        APPEND(subjects, pair->subject);
    return telling_parameters(&subjects);
}

static const char *say_conclusion(const struct contrast_group *group)
{
    const char *changed = group->labels[SIDE_NEW], *base = group->labels[SIDE_BASE];
    if (is_difference(group->verdict))
        return format_text("%s is %s than %s", changed, say_verdict(group->verdict, group->metric),
                           base);
    if (group->verdict == VERDICT_SAME)
        return format_text("%s is about the same as %s%s", changed, base,
                           group->pairs.count > 1 ? " on average" : "");
    return format_text("cannot tell %s from %s%s", changed, base,
                       group->verdict == VERDICT_MISSING ? " without a second fork" : "");
}

static const char *describe_group(const struct contrast_group *group)
{
    const char *text = format_text("In %s", group->benchmark->name);
    if (group->experiment)
        append_text(&text, " ", "for %s", group->experiment);
    if (same_text(group->sources[SIDE_BASE], group->sources[SIDE_NEW]))
        append_text(&text, " ", "of %s", group->sources[SIDE_NEW]);
    if (isnan(group->mean.value))
        return format_text("%s, no pair measured %s.", text, group->metric->key);
    append_text(&text, ", ", "%s: the ratio of %s is %s (%s), %s.", say_conclusion(group),
                group->metric->key, say_ratio(group->mean.value), say_interval(group->mean),
                or_empty(say_mean(group->pairs.items, group->pairs.count, "pair")));
    if (is_difference(group->verdict))
        add_causes(&text, group->pairs.items, group->pairs.count);
    return text;
}

struct findings contrast_findings(const struct contrast *contrast)
{
    /* Here a gain matters as much as a loss. */
    AUTO_FREE struct ranking ranking = {0};
    FOR_EACH (group, contrast->groups)
        APPEND(ranking, {is_difference(group->verdict) ? VERDICT_SLOWER : group->verdict,
                         group->mean.value, ranking.count});
    sort_ranking(&ranking);

    struct findings findings = {0};
    size_t rest[VERDICT_COUNT] = {0};
    FOR_EACH (ranked, ranking) {
        const struct contrast_group *group = &contrast->groups.items[ranked->index];
        if (findings.count < MOST_GROUPS_NAMED)
            ADD_FINDING(&findings, "%s", describe_group(group));
        else
            rest[group->verdict]++;
    }
    const char *others = NULL;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (rest[verdict] > 0)
            append_text(&others, ", ", "%zu %s", rest[verdict], verdict_names[verdict]);
    if (others)
        ADD_FINDING(&findings, "The other means are in the tables: %s.", others);
    return findings;
}

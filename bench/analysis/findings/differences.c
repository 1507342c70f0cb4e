#include "analysis/findings/differences.h"

#include "analysis/counted/count_findings.h"
#include "analysis/findings/change_wording.h"
#include "analysis/findings/pools.h"
#include "analysis/findings/wording.h"
#include "analysis/gate.h"

/* The tables have the rest. */
enum { MOST_CASES_NAMED = 3, MOST_GROUPS_NAMED = 4 };

static bool is_difference(enum verdict verdict)
{
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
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
    double ratio = judgement->ratio.value;
    if (is_counted(judgement->subject) && ratio < 10)
        return format_text("%s is %.2f%% %s than the base's", judgement->metric->key,
                           100 * fabs(ratio - 1), ratio < 1 ? "less" : "more");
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
        add_pool_findings(&findings, comparison, verdict, MOST_CASES_MOVED);
        add_changes(&findings, comparison, &ranking, verdict);
        add_pool_findings(&findings, comparison, verdict, FEW_CASES_MOVED);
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

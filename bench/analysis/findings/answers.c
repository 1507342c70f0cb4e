#include "analysis/findings/answers.h"

#include "analysis/causes.h"
#include "analysis/findings/wording.h"
#include "analysis/pairs/mean_ratio.h"
#include "model/summary.h"
#include "stats/ratio.h"

const char *topic_of(const struct benchmark *benchmark)
{
    return benchmark->topic ? benchmark->topic : benchmark->name;
}

static bool is_clear(enum verdict verdict)
{
    return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER;
}

static double effect_of(const struct contrast_group *group)
{
    return is_clear(group->verdict) ? fabs(log(group->mean.value)) : 0;
}

static struct cases side_of(const struct contrast_group *group, enum side side)
{
    struct cases cases = {0};
    FOR_EACH (pair, group->pairs)
        APPEND(cases, pair->cases[side]);
    return cases;
}

/* "geometric mean of 9 snapshots"; NULL for one pair. */
static const char *say_scope(const struct contrast_group *group)
{
    if (group->pairs.count == 1)
        return NULL;
    AUTO_FREE struct cases cases = side_of(group, SIDE_NEW);
    struct params naming = telling_parameters(&cases);
    bool has_noun = naming.count == 1 && naming.items[0].parameter->is_input;
    return format_text(
        "geometric mean of %s",
        say_count(cases.count, has_noun ? option_name(naming.items[0].parameter) : "case"));
}

static const char *say_heading(const char *topic, const char *scope)
{
    return scope ? format_text("%s (%s)", topic, scope) : topic;
}

static struct estimate size_of(const struct contrast_group *group, enum side side)
{
    return mean_size(group->pairs.items, group->pairs.count, side);
}

/* The clear differences first, the largest leading; otherwise as they were swept. */
static int by_effect(const void *left, const void *right)
{
    const struct contrast_group *a = *(const struct contrast_group *const *)left;
    const struct contrast_group *b = *(const struct contrast_group *const *)right;
    double lead = effect_of(a) - effect_of(b);
    return lead != 0 ? (lead < 0) - (lead > 0) : (a > b) - (a < b);
}

void find_difference(const struct question *question, struct findings *findings)
{
    enum { MOST_SAID = 4 };
    AUTO_FREE VECTOR_OF(const struct contrast_group *) groups = {0};
    FOR_EACH (group, question->contrast->groups)
        APPEND(groups, group);
    if (groups.count == 0)
        return;
    qsort(groups.items, groups.count, sizeof(const struct contrast_group *), by_effect);

    const struct contrast_group *first = groups.items[0];
    enum unit unit = metric_unit(first->metric);
    const char *scope = say_scope(first);
    if (question->workers > 0)
        append_text(&scope, ", ", "%s", say_count(question->workers, "worker"));
    const char *text =
        format_text("%s: %s takes %s", say_heading(topic_of(first->benchmark), scope),
                    first->labels[SIDE_BASE], say_estimate(size_of(first, SIDE_BASE), unit));
    size_t said = min_size(groups.count, MOST_SAID), clear = 0;
    for (size_t i = 0; i < said; i++) {
        const struct contrast_group *group = groups.items[i];
        append_text(&text, "; ", "%s %s, %s", group->labels[SIDE_NEW],
                    say_number(size_of(group, SIDE_NEW).value, unit),
                    say_speed(group->mean, group->verdict));
        if (!same_text(group->labels[SIDE_BASE], first->labels[SIDE_BASE]) ||
            group->pairs.count != first->pairs.count)
            append_text(&text, " ", "against %s in %s", group->labels[SIDE_BASE],
                        say_count(group->pairs.count, "case"));
    }
    for (size_t i = said; i < groups.count; i++)
        clear += is_clear(groups.items[i]->verdict);
    if (said < groups.count)
        append_text(&text, "; ", "and %zu more, with %s", groups.count - said,
                    clear > 0 ? say_count(clear, "smaller difference") : "no clear difference");
    ADD_FINDING(findings, "%s.", text);
}

static const char *say_step(const struct contrast_group *group)
{
    return format_text("from %s to %s workers", group->values[SIDE_BASE], group->values[SIDE_NEW]);
}

void find_scaling(const struct questions *questions, const struct benchmark *benchmark,
                  struct findings *findings)
{
    const char *step = NULL, *text = NULL;
    FOR_EACH (question, *questions) {
        const struct contrast_group *most = question->contrast->groups.items;
        if (question->kind != QUESTION_SCALING || most->benchmark != benchmark)
            continue;
        if (!step)
            step = say_step(most);
        const char *clause = question->contender;
        if (!same_text(step, say_step(most)))
            append_text(&clause, " ", "%s", say_step(most));
        append_text(&clause, is_clear(most->verdict) ? " " : ", ", "%s",
                    say_speed(most->mean, most->verdict));
        if (question->contrast->groups.count > 1 && most[1].verdict == VERDICT_FASTER)
            append_text(&clause, ", ", "but on %s workers %s", most[1].values[SIDE_NEW],
                        say_speed(most[1].mean, most[1].verdict));
        append_text(&text, "; ", "%s", clause);
    }
    if (text)
        ADD_FINDING(findings, "%s, scaling %s: %s.", topic_of(benchmark), step, text);
}

const struct contrast_group *headline_of(const struct question *question)
{
    const struct contrast_group *largest = question->contrast->groups.items;
    FOR_EACH (group, question->contrast->groups)
        if (effect_of(group) > effect_of(largest))
            largest = group;
    return is_clear(largest->verdict) ? largest : NULL;
}

void find_cause(const struct contrast_group *group, struct findings *findings)
{
    if (group->metric != PAUSE_METRIC(PAUSE_NS))
        return;
    AUTO_FREE struct cases base = side_of(group, SIDE_BASE);
    AUTO_FREE struct cases changed = side_of(group, SIDE_NEW);
    struct causes causes = find_causes(&base, &changed, group->pairing);
    ADD_FINDING(findings, "%s against %s. %s", group->labels[SIDE_NEW], group->labels[SIDE_BASE],
                describe_causes(&causes));
}

static struct judgement judge_again(const struct judgement *pair, double level)
{
    struct gate gate = DEFAULT_GATE;
    gate.metric = pair->metric;
    return judge_any_heaps(&gate, pair->cases, pair->pairing, level);
}

static const struct contrast_group *group_with_clear_case(const struct contrast *contrast,
                                                          double level)
{
    FOR_EACH (group, contrast->groups) {
        double share = level / (double)(contrast->groups.count * group->pairs.count);
        FOR_EACH (pair, group->pairs)
            if (is_clear(judge_again(pair, share).verdict))
                return group;
    }
    return NULL;
}

void find_extremes(const struct question *question, double level, struct findings *findings)
{
    const struct contrast_group *group = headline_of(question);
    if (!group)
        group = group_with_clear_case(question->contrast, level);
    if (!group || group->pairs.count < 2)
        return;
    const struct judgement *best = group->pairs.items, *worst = best;
    FOR_EACH (pair, group->pairs) {
        best = pair->ratio.value < best->ratio.value ? pair : best;
        worst = pair->ratio.value > worst->ratio.value ? pair : worst;
    }
    if (best == worst)
        return;
    AUTO_FREE struct cases cases = side_of(group, SIDE_NEW);
    struct params naming = telling_parameters(&cases);
    /* These were picked from all the cases, so their intervals allow for that many. */
    double share = DESCRIPTIVE_LEVEL / (double)cases.count;
    struct judgement at_best = judge_again(best, share), at_worst = judge_again(worst, share);
    if (!is_clear(at_best.verdict) && !is_clear(at_worst.verdict))
        return;
    ADD_FINDING(findings, "%s against %s, at its best, on %s: %s; at its worst, on %s: %s.",
                group->labels[SIDE_NEW], group->labels[SIDE_BASE], say_case(best->subject, &naming),
                say_speed(at_best.ratio, at_best.verdict), say_case(worst->subject, &naming),
                say_speed(at_worst.ratio, at_worst.verdict));
}

void find_range(const struct cases *cases, const struct metric *metric, const char *what,
                struct findings *findings)
{
    AUTO_FREE struct cases measured = {0};
    const struct bench_case *ends[2] = {NULL, NULL};
    struct estimate least = NO_ESTIMATE, most = NO_ESTIMATE;
    FOR_EACH_VALUE (one_case, *cases) {
        struct estimate estimate = case_estimate(one_case, metric);
        if (isnan(estimate.value))
            continue;
        APPEND(measured, one_case);
        if (!(estimate.value >= least.value))
            ends[0] = one_case, least = estimate;
        if (!(estimate.value <= most.value))
            ends[1] = one_case, most = estimate;
    }
    if (measured.count == 0)
        return;
    enum unit unit = metric_unit(metric);
    struct params naming = telling_parameters(&measured);
    if (ends[0] == ends[1])
        ADD_FINDING(findings, "%s: %s.", what, say_estimate(least, unit));
    else
        ADD_FINDING(findings, "%s: from %s on %s to %s on %s.", what, say_estimate(least, unit),
                    say_case(ends[0], &naming), say_estimate(most, unit),
                    say_case(ends[1], &naming));
}

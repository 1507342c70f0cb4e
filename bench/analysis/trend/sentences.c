#include "analysis/trend/sentences.h"

#include "analysis/counted/moved_functions.h"
#include "analysis/findings/wording.h"
#include "analysis/verdict.h"
#include "stats/change_points.h"

static const char *say_percent(double ratio)
{
    double percent = 100 * (ratio - 1);
    return format_text("%+.*f%%", fabs(percent) < 2 ? 2 : fabs(percent) < 100, percent);
}

const char *say_change(struct estimate ratio)
{
    return format_text("%s (%s to %s)", say_percent(ratio.value), say_percent(ratio.low),
                       say_percent(ratio.high));
}

static bool is_one_commit(const struct step *step)
{
    return step->earliest == step->latest && !(step->candidates > 1);
}

const char *say_range(const struct trend *trend, const struct step *step)
{
    const char *const *commits = trend->commits.items;
    return is_one_commit(step)
               ? commits[step->commit]
               : format_text("%s..%s", commits[step->earliest - 1], commits[step->latest]);
}

static const char *say_place(const struct trend *trend, const struct step *step)
{
    const char *commit = trend->commits.items[step->commit], *range = say_range(trend, step);
    if (step->subject)
        return format_text("At %s (\"%s\")", commit, step->subject);
    if (is_one_commit(step))
        return format_text("At %s (the first measured after %s)", commit,
                           trend->commits.items[step->commit - 1]);
    if (step->earliest == step->latest)
        return format_text("In the %.0f commits %s, of which only the last was measured",
                           step->candidates, range);
    return format_text("At %s (or elsewhere in %s)", commit, range);
}

static size_t count_cases(const struct trend *trend)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering names = {0};
    FOR_EACH (series, trend->series)
        text_number(&names, series->name);
    return names.count;
}

/* NULL if no case moved that way. */
static const char *say_shifts(const struct step *step, enum verdict verdict)
{
    AUTO_FREE struct texts names = {0};
    const struct shift *largest = NULL;
    FOR_EACH (shift, step->shifts) {
        if (shift->verdict == verdict) {
            texts_include(&names, shift->series->name);
            largest = largest ? largest : shift;
        }
    }
    if (!largest)
        return NULL;
    const char *size =
        format_text("%s %s", largest->series->metric->key, say_change(largest->ratio));
    if (names.count == 1)
        return format_text("%s got %s: %s", names.items[0], verdict_names[verdict], size);
    struct texts others = {names.items + 1, names.count - 1, 0};
    return format_text("%zu cases got %s, most of all %s: %s; also %s", names.count,
                       verdict_names[verdict], names.items[0], size, say_list(&others));
}

/* What else could explain the step; NULL if nothing. */
static const char *say_circumstances(const struct shift *shift)
{
    const struct trend_point *before = shift->before, *after = shift->after;
    const char *text = shift->series->is_paired
                           ? NULL
                           : host_differences(before->result->host, after->result->host);
    if (!same_text(before->result->build->flags, after->result->build->flags))
        append_text(&text, ", ", "the compiler's flags");
    const char *was = before->one_case->heap_checksum, *is = after->one_case->heap_checksum;
    if (was && is && !same_text(was, is))
        append_text(&text, ", ", "the heap that the case copies");
    return text;
}

static const struct step *step_reverted_by(const struct trend *trend, const struct step *step)
{
    FOR_EACH (earlier, trend->steps)
        if (earlier->reverted_by == step->commit)
            return earlier;
    return NULL;
}

static const char *say_step(const struct trend *trend, const struct step *step)
{
    const char *slower = say_shifts(step, VERDICT_SLOWER),
               *faster = say_shifts(step, VERDICT_FASTER);
    const char *text = format_text("%s, %s.", say_place(trend, step), slower ? slower : faster);
    if (slower && faster)
        append_text(&text, " ", "Meanwhile %s.", faster);
    FOR_EACH (shift, step->shifts) {
        if (shift->functions.count > 0) {
            append_text(
                &text, " ", "%s",
                describe_moved_functions(&(struct judgement){.functions = shift->functions}));
            break;
        }
    }
    const char *circumstances = say_circumstances(&step->shifts.items[0]);
    if (circumstances)
        append_text(&text, " ", "This changed there too, and may be the cause: %s.", circumstances);
    const struct step *undone = step_reverted_by(trend, step);
    if (step->reverted_by != NO_COMMIT)
        append_text(&text, " ", "It was undone at %s.", trend->commits.items[step->reverted_by]);
    else if (undone)
        append_text(&text, " ", "That undoes %s.", trend->commits.items[undone->commit]);
    return text;
}

struct ranked_step {
    const struct step *step;
    int rank; /* slowdowns that still stand, then gains, then what was undone */
    double size;
};

static struct ranked_step rank_step(const struct trend *trend, const struct step *step)
{
    if (step->reverted_by != NO_COMMIT || step_reverted_by(trend, step))
        return (struct ranked_step){step, 2, 0};
    FOR_EACH (shift, step->shifts)
        if (shift->verdict == VERDICT_SLOWER)
            return (struct ranked_step){step, 0, fabs(log(shift->ratio.value))};
    return (struct ranked_step){step, 1, fabs(log(step->shifts.items[0].ratio.value))};
}

static int by_importance(const void *left, const void *right)
{
    const struct ranked_step *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    return a->size == b->size  ? (a->step > b->step) - (a->step < b->step)
           : a->size < b->size ? 1
                               : -1;
}

static void add_steps(struct trend *trend)
{
    enum { MOST_NAMED = 10 };
    size_t count = trend->steps.count;
    AUTO_FREE struct ranked_step *ranked = allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = rank_step(trend, &trend->steps.items[i]);
    qsort(ranked, count, sizeof *ranked, by_importance);
    for (size_t i = 0; i < min_size(count, MOST_NAMED); i++)
        ADD_FINDING(&trend->findings, "%s", say_step(trend, ranked[i].step));
    if (count > MOST_NAMED)
        ADD_FINDING(&trend->findings, "The page and trend.json have %s.",
                    say_count(count - MOST_NAMED, "more step"));
}

bool stands_out(const struct trend_series *series, const struct trend_point *point)
{
    return point->is_outlier && fabs(point->value - point->level) >= log1p(series->threshold);
}

static void add_outliers(struct trend *trend)
{
    AUTO_FREE struct texts commits = {0}, at_the_end = {0};
    FOR_EACH (series, trend->series) {
        FOR_EACH (point, series->points) {
            if (!stands_out(series, point))
                continue;
            if (point->commit + 1 < trend->commits.count)
                texts_include(&commits, trend->commits.items[point->commit]);
            else
                APPEND(at_the_end, format_text("%s (%s)", series->name,
                                               say_percent(exp(point->value - point->level))));
        }
    }
    if (at_the_end.count > 0)
        ADD_FINDING(&trend->findings,
                    "The last commit, %s, stands out in %s. One run cannot tell a step from an "
                    "outlier: run it again.",
                    trend->commits.items[trend->commits.count - 1], say_list(&at_the_end));
    if (commits.count > 0)
        APPEND(trend->notes,
               format_text("A single run stands out, and is taken for an outlier, at %s.",
                           say_list(&commits)));
}

static void add_creep(struct trend *trend)
{
    AUTO_FREE struct texts cases = {0};
    FOR_EACH (series, trend->series)
        if (fabs(series->creep) >= 2 * log1p(series->threshold))
            APPEND(cases, format_text("%s (%s)", series->name, say_percent(exp(series->creep))));
    if (cases.count > 0)
        ADD_FINDING(&trend->findings, "Changes below the threshold add up in %s.",
                    say_list(&cases));
}

/* Neighbouring commits that no series spans. */
static void note_gaps(struct trend *trend)
{
    AUTO_FREE bool *is_spanned = allocate(trend->commits.count, sizeof *is_spanned);
    FOR_EACH (series, trend->series)
        FOR_EACH (point, series->points)
            if (point > series->points.items && point[-1].base == point->base)
                for (size_t commit = point[-1].commit + 1; commit <= point->commit; commit++)
                    is_spanned[commit] = true;
    AUTO_FREE struct texts gaps = {0};
    for (size_t commit = 1; commit < trend->commits.count; commit++)
        if (!is_spanned[commit])
            APPEND(gaps, trend->commits.items[commit]);
    if (trend->hosts.count > 1)
        APPEND(trend->notes,
               format_text("The results are from %zu hosts, by hardware and compiler. Each is "
                           "compared only with itself, so a change of host is no step.",
                           trend->hosts.count));
    if (gaps.count > 0)
        APPEND(
            trend->notes,
            format_text("A step at %s cannot be seen: no case was measured alike before and after.",
                        say_list(&gaps)));
}

static void add_summary(struct trend *trend)
{
    size_t steps = trend->steps.count;
    const char *text =
        format_text("%s in %zu commits of %s, by %s change-point detection.",
                    steps > 0 ? say_count(steps, "step") : "No step", trend->commits.count,
                    say_count(count_cases(trend), "case"), CHANGE_POINT_METHOD);
    AUTO_FREE struct numbers by_time = {0}, by_count = {0};
    FOR_EACH (series, trend->series) {
        struct numbers *kind = is_counted(series->subject) ? &by_count : &by_time;
        APPEND(*kind, series->detection);
    }
    const char *limits = NULL;
    if (by_time.count > 0)
        append_text(&limits, "", "%s in a typical timed case",
                    say_number(quantile(&by_time, 0.5), UNIT_FRACTION));
    if (by_count.count > 0)
        append_text(&limits, " or ", "%s in a counted case",
                    say_number(quantile(&by_count, 0.5), UNIT_FRACTION));
    if (by_count.count > 0)
        APPEND(trend->notes, LIMITS_OF_COUNTING);
    append_text(&text, " ", "A step under %s would be missed.", limits);
    ADD_FINDING(&trend->findings, "%s", text);
}

void describe_trend(struct trend *trend)
{
    add_steps(trend);
    add_outliers(trend);
    add_creep(trend);
    add_summary(trend);
    note_gaps(trend);
}

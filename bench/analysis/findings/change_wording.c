#include "analysis/findings/change_wording.h"

#include "analysis/causes.h"
#include "analysis/counted/moved_functions.h"
#include "analysis/findings/wording.h"

const char *say_ratio(double ratio)
{
    return ratio < 1000 ? format_text("%.*f", ratio < 0.1 ? 3 : 2, ratio) : "over 1000";
}

const char *say_interval(struct estimate ratio)
{
    if (isnan(ratio.low))
        return "no interval";
    return format_text("%s to %s", say_ratio(ratio.low), say_ratio(ratio.high));
}

const char *say_verdict(enum verdict verdict, const struct metric *metric)
{
    if (metric_unit(metric) == UNIT_NS || is_rate(metric))
        return verdict_names[verdict];
    return verdict == VERDICT_SLOWER ? "worse" : "better";
}

const char *say_medians(const struct judgement *judgement)
{
    enum unit unit = metric_unit(judgement->metric);
    return format_text("%s against %s", show_quantity(judgement->medians[SIDE_NEW], unit),
                       show_quantity(judgement->medians[SIDE_BASE], unit));
}

/* Causes account for the whole time, so they are not offered for a part of it or for a count. */
void add_causes(const char **text, const struct judgement *pairs, size_t count)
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

const char *say_mean(const struct judgement *pairs, size_t count, const char *noun)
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

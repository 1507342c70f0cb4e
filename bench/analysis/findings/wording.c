#include "analysis/findings/wording.h"

/* An interval whose ends are further apart than this factor is not worth reading. */
#define USELESS_SPREAD 100

const char *say_number(double value, enum unit unit)
{
    if (unit != UNIT_FRACTION || !isfinite(value))
        return show_quantity(value, unit);
    return format_text("%.*f%%", value > 0 && value < 0.095, 100 * value);
}

/* A bound goes without its unit where that is the value's. */
static const char *say_bound(double bound, enum unit unit, const char *ending)
{
    const char *text = say_number(bound, unit);
    size_t digits = strcspn(text, " %");
    return same_text(text + digits, ending) ? format_text("%.*s", (int)digits, text) : text;
}

const char *say_estimate(struct estimate estimate, enum unit unit)
{
    const char *value = say_number(estimate.value, unit), *ending = value + strcspn(value, " %");
    if (isnan(estimate.low))
        return format_text("%s (no interval)", value);
    return format_text("%s (%s to %s)", value, say_bound(estimate.low, unit, ending),
                       say_bound(estimate.high, unit, ending));
}

static const char *say_factor(double factor)
{
    return format_text("%.*f", factor < 10 ? 2 : factor < 100 ? 1 : 0, factor);
}

const char *say_speed(struct estimate ratio, enum verdict verdict)
{
    if (isnan(ratio.low))
        return isnan(ratio.value) ? "not measured" : "cannot tell from one fork";
    if (verdict == VERDICT_SLOWER)
        return format_text("%s times as slow (%s to %s)", say_factor(ratio.value),
                           say_factor(ratio.low), say_factor(ratio.high));
    const char *bounds =
        format_text("%s to %s", say_factor(1 / ratio.high), say_factor(1 / ratio.low));
    if (verdict == VERDICT_FASTER)
        return format_text("%s times as fast (%s)", say_factor(1 / ratio.value), bounds);
    if (ratio.high > USELESS_SPREAD * ratio.low)
        return "cannot tell from so few forks";
    return format_text("%s (speed ratio %s, %s)",
                       verdict == VERDICT_SAME ? "about the same" : "cannot tell",
                       say_factor(1 / ratio.value), bounds);
}

const char *say_list(const struct texts *texts)
{
    enum { MOST_NAMED = 4 };
    size_t named = texts->count > MOST_NAMED ? MOST_NAMED - 1 : texts->count;
    const char *list = NULL;
    for (size_t i = 0; i < named; i++)
        append_text(&list, i + 1 == texts->count ? " and " : ", ", "%s", texts->items[i]);
    if (named < texts->count)
        append_text(&list, " and ", "%zu more", texts->count - named);
    return or_empty(list);
}

const char *say_count(size_t count, const char *noun)
{
    return format_text("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static size_t count_names(const struct cases *cases, const struct params *naming)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering names = {0};
    FOR_EACH_VALUE (one_case, *cases)
        text_number(&names, describe_case(one_case, naming, NULL));
    return names.count;
}

struct params telling_parameters(const struct cases *cases)
{
    struct params naming = varying_parameters(cases);
    size_t names = count_names(cases, &naming);
    for (size_t i = naming.count; i-- > 0;) {
        struct params fewer = naming;
        DROP_PARAMS(&fewer, naming.items[i].parameter);
        if (count_names(cases, &fewer) == names)
            naming = fewer;
    }
    return naming;
}

const char *say_case(const struct bench_case *one_case, const struct params *naming)
{
    const char *name = NULL;
    FOR_EACH (param, *naming) {
        struct params one = {.count = 1, .items = {*param}};
        const char *part = describe_case(one_case, &one, NULL);
        if (*part)
            append_text(&name, "/", "%s", part);
    }
    return name ? name : "the defaults";
}

#include "render/figures/chart.h"

#include <stdlib.h>

struct chart chart_create(void)
{
    return (struct chart){json_object(), json_object(), json_object(), json_object()};
}

void chart_release(struct chart *chart)
{
    json_decref(chart->panels);
    json_decref(chart->legend);
    json_decref(chart->colours);
    json_decref(chart->variants);
}

/* Numbers names from 0, in order of appearance. */
static uint64_t number_of(json_t *numbers, const char *name)
{
    if (!json_object_get(numbers, name))
        set_count(numbers, name, json_object_size(numbers));
    return get_count(numbers, name);
}

void chart_reserve(struct chart *chart, const char *series)
{
    number_of(chart->colours, series);
}

void chart_add(struct chart *chart, struct position position, struct point point)
{
    if (!isfinite(point.value))
        return;
    json_t *panel = object_member(chart->panels, position.panel);
    json_t *ticks = object_member(panel, "ticks");
    if (isnan(position.x))
        position.x = (double)number_of(ticks, or_empty(position.tick));
    else if (position.tick)
        set_number(ticks, position.tick, position.x);

    char *name = format_text("%s", position.series);
    if (position.variant && *position.variant)
        append_text(&name, ", ", "%s", position.variant);
    json_t *style = object_member(chart->legend, name);
    set_count(style, "colour", number_of(chart->colours, position.series));
    set_count(style, "variant", number_of(chart->variants, or_empty(position.variant)));
    json_array_append_new(array_member(object_member(panel, "series"), name),
                          json_pack("[oooo]", json_number(position.x), json_number(point.value),
                                    json_number(point.low), json_number(point.high)));
    free(name);
}

void chart_mark(struct chart *chart, const char *panel, const char *label, double x)
{
    if (json_object_get(chart->panels, panel))
        set_number(object_member(json_object_get(chart->panels, panel), "marks"), label, x);
}

void chart_label_y(struct chart *chart, const char *panel, const char *label)
{
    set_text(json_object_get(chart->panels, panel), "y_label", label);
}

void chart_set_limit(struct chart *chart, const char *panel, const char *label, double y)
{
    set_text(json_object_get(chart->panels, panel), "limit_label", label);
    set_number(json_object_get(chart->panels, panel), "limit", y);
}

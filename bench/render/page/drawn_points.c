#include "render/page/drawn_points.h"

#include "base/units.h"

struct drawn_points points_of(const struct drawing *drawing)
{
    struct drawn_points points = {0};
    FOR_EACH (panel, drawing->panels)
        FOR_EACH (series, panel->series)
            FOR_EACH (point, *series)
                APPEND(points, {panel, series, *point});
    return points;
}

static const struct drawn_point *extreme_point(const struct drawn_points *points, double sign)
{
    const struct drawn_point *extreme = NULL;
    FOR_EACH (point, *points)
        if (!extreme || sign * point->at.y > sign * extreme->at.y)
            extreme = point;
    return extreme;
}

const struct drawn_point *lowest_point(const struct drawn_points *points)
{
    return extreme_point(points, -1);
}

const struct drawn_point *highest_point(const struct drawn_points *points)
{
    return extreme_point(points, 1);
}

const struct legend_entry *legend_of(const struct drawing *drawing, const struct series *series)
{
    return &drawing->chart->legend.items[series->legend_index];
}

/* A label starts with its unit, as in "ns per object", or ends with it in brackets. */
static const char *unit_suffix(const struct axis *axis)
{
    static const char *const units[] = {"%", "ns", "µs", "ms", "s", "GB/s", "MiB", "GiB"};
    const char *label = or_empty(axis->label);
    if (axis->scale == SCALE_SIGNED_PERCENT)
        return "%";
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (same_text(label, units[i]) || starts_with(label, format_text("%s ", units[i])) ||
            ends_with(label, format_text("(%s)", units[i])))
            return *units[i] == '%' ? "%" : format_text(" %s", units[i]);
    return "";
}

static const char *show_number(const struct axis *axis, double value)
{
    double unit = axis->scale == SCALE_SIGNED_PERCENT ? 0.01 : axis->unit > 0 ? axis->unit : 1;
    value /= unit;
    return value == 0          ? "0"
           : fabs(value) < 0.1 ? format_text("%.2g", value)
                               : show_quantity(value, UNIT_RATIO);
}

const char *show_on_axis(const struct axis *axis, double value)
{
    return format_text("%s%s", show_number(axis, value), unit_suffix(axis));
}

const char *show_height(const struct drawing *drawing, struct point point)
{
    const struct axis *axis = &drawing->figure->y;
    double longest = drawing->figure->longest_whisker;
    const char *text = show_on_axis(axis, point.y);
    if (point.low < point.high)
        append_text(&text, " ", "(%s to %s%s)", show_number(axis, point.low),
                    longest > 0 && point.high >= longest * point.y ? "over " : "",
                    show_number(axis, point.high));
    return text;
}

const char *show_x(const struct drawing *drawing, const struct drawn_point *point)
{
    const struct axis *axis = &drawing->figure->x;
    bool is_row = drawing->figure->kind == CHART_SEGMENTS;
    const char *text = NULL;
    FOR_EACH (tick, point->panel->ticks)
        if (tick->x == point->at.x)
            text = tick->label;
    if (is_row || !axis->label)
        return or_empty(text);
    if (*unit_suffix(axis))
        return show_on_axis(axis, point->at.x);
    return format_text("%s = %s", axis->label, text ? text : format_text("%g", point->at.x));
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " ")] == '\0';
}

const char *name_point(const struct drawing *drawing, const struct drawn_point *point,
                       unsigned parts)
{
    const char *name = "",
               *words[] = {
                   parts & NAME_SERIES && drawing->chart->legend.count > 1
                       ? legend_of(drawing, point->series)->name
                       : "",
                   parts & NAME_X ? show_x(drawing, point) : "",
                   parts & NAME_PANEL && drawing->chart->panels.count > 1 ? point->panel->title
                                                                          : "",
               };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!is_blank(words[i]))
            append_text(&name, ", ", "%s", words[i]);
    return name;
}

const char *place_point(const struct drawing *drawing, const struct drawn_point *point,
                        const char *preposition, unsigned parts)
{
    const char *name = name_point(drawing, point, parts);
    return *name ? format_text(" %s %s", preposition, name) : "";
}

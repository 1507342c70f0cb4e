#include "render/figures/chart.h"

static void ticks_release(struct ticks *ticks)
{
    free(ticks->items);
    text_numbering_release(&ticks->by_label);
}

static void panel_release(struct panel *panel)
{
    FOR_EACH (series, panel->series)
        free(series->items);
    free(panel->series.items);
    ticks_release(&panel->ticks);
    ticks_release(&panel->marks);
}

void chart_release(struct chart *chart)
{
    FOR_EACH (panel, chart->panels)
        panel_release(panel);
    free(chart->panels.items);
    text_numbering_release(&chart->by_title);
    free(chart->legend.items);
    free(chart->colours.items);
    free(chart->variants.items);
}

/* Returns where the tick is: at `x` or, if that is NaN, at its number. */
static double place_tick(struct ticks *ticks, const char *label, double x)
{
    size_t number = text_number(&ticks->by_label, label);
    if (number == ticks->count)
        APPEND(*ticks, {label, (double)number});
    if (!isnan(x))
        ticks->items[number].x = x;
    return ticks->items[number].x;
}

static size_t legend_index_for(struct chart *chart, struct position position)
{
    struct legend_entry entry = {
        .name = position.series,
        .colour = texts_include(&chart->colours, position.series),
        .variant = texts_include(&chart->variants, or_empty(position.variant)),
    };
    for (size_t i = 0; i < chart->legend.count; i++)
        if (chart->legend.items[i].colour == entry.colour &&
            chart->legend.items[i].variant == entry.variant)
            return i;
    if (position.variant && *position.variant)
        append_text(&entry.name, ", ", "%s", position.variant);
    APPEND(chart->legend, entry);
    return chart->legend.count - 1;
}

static struct series *series_for(struct panel *panel, size_t legend_index)
{
    FOR_EACH (series, panel->series)
        if (series->legend_index == legend_index)
            return series;
    APPEND(panel->series, {.legend_index = legend_index});
    return &panel->series.items[panel->series.count - 1];
}

static double finite_or_nan(double number)
{
    return isfinite(number) ? number : NAN;
}

void chart_add(struct chart *chart, struct position position, struct estimate y)
{
    if (!isfinite(y.value))
        return;
    size_t number = text_number(&chart->by_title, position.panel);
    if (number == chart->panels.count)
        APPEND(chart->panels, {.title = position.panel, .limit = NAN});
    struct panel *panel = &chart->panels.items[number];
    if (position.tick || isnan(position.x))
        position.x = place_tick(&panel->ticks, or_empty(position.tick), position.x);
    struct series *series = series_for(panel, legend_index_for(chart, position));
    APPEND(*series, {finite_or_nan(position.x), y.value, finite_or_nan(y.low),
                     finite_or_nan(y.high), y.coverage});
}

struct panel *chart_panel(const struct chart *chart, const char *title)
{
    size_t number = find_text_number(&chart->by_title, title);
    return number == SIZE_MAX ? NULL : &chart->panels.items[number];
}

void chart_reserve(struct chart *chart, const char *series)
{
    texts_include(&chart->colours, series);
}

void chart_omit_markers(struct chart *chart, struct position position)
{
    size_t index = legend_index_for(chart, position);
    chart->legend.items[index].omits_markers = true;
}

static bool has_a_curve(const struct panel *panel)
{
    FOR_EACH (series, panel->series)
        if (series->count > 1)
            return true;
    return false;
}

void chart_keep_curves(struct chart *chart)
{
    text_numbering_release(&chart->by_title);
    chart->by_title = (struct text_numbering){0};
    FOR_EACH (panel, chart->panels) {
        if (has_a_curve(panel))
            chart->panels.items[text_number(&chart->by_title, panel->title)] = *panel;
        else
            panel_release(panel);
    }
    chart->panels.count = chart->by_title.count;
}

void chart_mark(struct chart *chart, const char *title, const char *label, double x)
{
    struct panel *panel = chart_panel(chart, title);
    if (panel)
        place_tick(&panel->marks, label, x);
}

void chart_label_y(struct chart *chart, const char *title, const char *label)
{
    struct panel *panel = chart_panel(chart, title);
    if (panel)
        panel->y_label = label;
}

void chart_set_limit(struct chart *chart, const char *title, const char *label, double y)
{
    struct panel *panel = chart_panel(chart, title);
    if (panel) {
        panel->limit_label = label;
        panel->limit = finite_or_nan(y);
    }
}

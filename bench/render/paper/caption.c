#include "render/paper/caption.h"

#include "render/figures/gnuplot_panel.h"
#include "stats/ratio.h"

struct error_bars {
    bool are_drawn;
    bool are_of_ratios; /* only a ratio's interval has exactly the level that was asked for */
    double least_coverage;
};

static struct error_bars error_bars_of(const struct chart *chart)
{
    struct error_bars bars = {false, true, NAN};
    FOR_EACH (panel, chart->panels) {
        FOR_EACH (series, panel->series) {
            FOR_EACH (point, *series) {
                if (isnan(point->low))
                    continue;
                bars.are_drawn = true;
                bars.are_of_ratios &= point->coverage == 1 - DESCRIPTIVE_LEVEL;
                bars.least_coverage = fmin(bars.least_coverage, point->coverage);
            }
        }
    }
    return bars;
}

/* Bars that are no confidence intervals, such as quartiles, are the figure's own to explain. */
static const char *explain_error_bars(const struct figure *figure, const struct chart *chart)
{
    struct error_bars bars = error_bars_of(chart);
    if (figure->kind == CHART_SEGMENTS || !bars.are_drawn)
        return figure->metric && !figure->plot
                   ? "There are no error bars, which take at least two forks (fresh processes)."
                   : "No error bars are drawn.";
    if (isnan(bars.least_coverage))
        return NULL;
    double percent = floor(100 * bars.least_coverage + 1e-6);
    if (bars.are_of_ratios || (figure->guide == GUIDE_ONE && !figure->metric))
        return format_text("Error bars are %.0f%% confidence intervals of the ratio, from the "
                           "variation between forks (fresh processes).",
                           percent);
    return format_text(
        "Values are medians over forks (fresh processes). Error bars are distribution-free "
        "intervals that hold the true median with at least %.0f%% confidence.",
        percent);
}

static const char *explain_cut_off(const struct figure *figure, const struct chart *chart)
{
    if (figure->kind == CHART_SEGMENTS)
        return NULL;
    FOR_EACH (panel, chart->panels) {
        double top =
            panel_ranges(figure, chart, panel).y.max * (figure->y.unit > 0 ? figure->y.unit : 1);
        FOR_EACH (series, panel->series)
            FOR_EACH (point, *series)
                if (point->high > top)
                    return "An error bar that reaches the top is cut off there.";
    }
    return NULL;
}

static const char *explain_axes(const struct figure *figure, const struct chart *chart)
{
    FOR_EACH (panel, chart->panels)
        if (!share_axes(figure, panel, chart->panels.items))
            return "The panels' scales differ.";
    return chart->panels.count > 1 ? "All panels have the same scales." : NULL;
}

const char *paper_caption(const struct figure *figure, const struct chart *chart,
                          const char *finding, size_t page, size_t pages)
{
    const char *caption = figure->title, *lone = chart->panels.items[0].title;
    if (chart->panels.count == 1 && lone[strspn(lone, " ")])
        append_text(&caption, " ", "(%s)", lone);
    if (pages > 1)
        append_text(&caption, ", ", "part %zu of %zu", page + 1, pages);
    append_text(&caption, "", ".");
    const char *sentences[] = {figure->caption, finding, explain_error_bars(figure, chart),
                               explain_cut_off(figure, chart), explain_axes(figure, chart)};
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (*or_empty(sentences[i]))
            append_text(&caption, " ", "%s", sentences[i]);
    return caption;
}

#include "render/figures/bound_figure.h"

#include "analysis/speed_up_bound.h"
#include "model/summary.h"

static bool is_power_of_four(uint64_t number)
{
    return __builtin_popcountll(number) == 1 && __builtin_ctzll(number) % 2 == 0;
}

static void plot_bound(struct chart *chart, struct position position,
                       const struct speed_up_bound *bound)
{
    append_text(&position.variant, ", ", "bound");
    FOR_EACH (point, bound->by_workers) {
        position.x = (double)point->key;
        position.tick = is_power_of_four(point->key) ? format_text("%.0f", position.x) : NULL;
        chart_add(chart, position, without_interval(point->value));
    }
    chart_omit_markers(chart, position);
}

void plot_speed_up_and_bound(struct chart *chart, const struct plotted_case *plotted)
{
    const struct bench_case *one_case = plotted->one_case;
    if (isnan(case_median(one_case, &speed_up_bound_metric)))
        return;
    struct position position = plotted->position;
    position.tick = NULL;
    /* With few forks a ratio's interval would take up the axis. */
    chart_add(chart, position, without_interval(case_median(one_case, plotted->figure->metric)));
    if (one_case->speed_up_bound)
        plot_bound(chart, position, one_case->speed_up_bound);
}

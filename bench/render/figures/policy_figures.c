#include "render/figures/policy_figures.h"

#include "analysis/pause_series.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "trial/policy_run.h"

static void plot_over_the_run(struct chart *chart, const struct plotted_case *plotted,
                              const struct metric *metric, double scale)
{
    struct position position = plotted->position;
    struct samples pauses = fork_samples(plotted->one_case, 0);
    FOR_EACH (pause, pauses) {
        position.x = sample_value(pause, &allocated_bytes_metric);
        chart_add(chart, position, without_interval(scale * sample_value(pause, metric)));
    }
}

void plot_pauses_against_goal(struct chart *chart, const struct plotted_case *plotted)
{
    plot_over_the_run(chart, plotted, PAUSE_METRIC(PAUSE_NS),
                      1 / param_number(&plotted->one_case->params, &pause_goal_parameter));
}

void plot_eden_sizes(struct chart *chart, const struct plotted_case *plotted)
{
    plot_over_the_run(chart, plotted, PAUSE_METRIC(EDEN_REGIONS),
                      param_number(&plotted->one_case->params, &region_size_parameter));
}

void plot_utilisation(struct chart *chart, const struct plotted_case *plotted)
{
    enum { STEPS_PER_DECADE = 8, DECADES = 7 };
    struct samples pauses = fork_samples(plotted->one_case, 0);
    struct position position = plotted->position;
    for (int step = 0; step <= STEPS_PER_DECADE * DECADES; step++) {
        position.x = NS_PER_MS * pow(10, (double)step / STEPS_PER_DECADE);
        chart_add(chart, position, without_interval(series_utilisation(&pauses, position.x)));
    }
}

void plot_misses_against_gc_time(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    position.x = case_median(plotted->one_case, &gc_time_fraction_metric);
    position.tick = NULL;
    chart_add(chart, position, case_estimate(plotted->one_case, &missed_fraction_metric));
}

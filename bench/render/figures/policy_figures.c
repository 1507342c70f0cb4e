#include "render/figures/policy_figures.h"

#include "analysis/pause_series.h"
#include "model/benchmark.h"
#include "model/summary.h"
#include "platform/clock.h"

static void plot_over_the_run(struct chart *chart, const struct plotted_case *plotted,
                              const char *key, double scale)
{
    struct position position = plotted->position;
    size_t i;
    json_t *sample;
    json_array_foreach (samples_of(plotted->one_case), i, sample) {
        position.x = get_number(sample, "allocated_bytes");
        if (get_count(sample, "fork") == 0)
            chart_add(chart, position, (struct point){scale * get_number(sample, key), NAN, NAN});
    }
}

void plot_pauses_against_goal(struct chart *chart, const struct plotted_case *plotted)
{
    plot_over_the_run(chart, plotted, "pause_ns",
                      1 / get_number(params_of(plotted->one_case), "pause_goal"));
}

void plot_eden_sizes(struct chart *chart, const struct plotted_case *plotted)
{
    plot_over_the_run(chart, plotted, "eden_regions",
                      get_number(params_of(plotted->one_case), "region_size"));
}

void plot_utilisation(struct chart *chart, const struct plotted_case *plotted)
{
    enum { STEPS_PER_DECADE = 8, DECADES = 7 };
    struct pause_series series = series_of_fork(plotted->one_case, 0);
    struct position position = plotted->position;
    for (int step = 0; step <= STEPS_PER_DECADE * DECADES; step++) {
        position.x = NS_PER_MS * pow(10, (double)step / STEPS_PER_DECADE);
        chart_add(chart, position,
                  (struct point){series_utilisation(series, position.x), NAN, NAN});
    }
    json_decref(series.samples);
}

void plot_misses_against_gc_time(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    position.x = case_estimate(plotted->one_case, "gc_time_fraction").median;
    position.tick = NULL;
    chart_add(chart, position, point_of(case_estimate(plotted->one_case, "missed_fraction")));
}

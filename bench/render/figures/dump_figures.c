#include "render/figures/dump_figures.h"

#include "model/common_parameters.h"
#include "model/core_choice.h"

#include <inttypes.h>

static bool has_series(const struct chart *chart, const struct panel *panel, const char *name)
{
    FOR_EACH (series, panel->series)
        if (same_text(chart->legend.items[series->legend_index].name, name))
            return true;
    return false;
}

void plot_ideal_parallelism(struct chart *chart, const struct plotted_case *plotted)
{
    /* Cases that differ only in how they copy have the same graph, so only the first is drawn. */
    const char *title =
        describe_case(plotted->one_case, plotted->varying,
                      PARAMETERS(&shape_parameter, &scan_order_parameter, &engine_parameter,
                                 &without_parameter, &workers_parameter, &placement_parameter,
                                 &cores_parameter, &memory_parameter, &pages_parameter));
    const char *series = *plotted->position.series ? plotted->position.series : "the dump";
    const struct panel *panel = chart_panel(chart, title);
    if (!plotted->one_case->graph || (panel && has_series(chart, panel, series)))
        return;
    FOR_EACH (bound, plotted->one_case->graph->ideal_speed_up) {
        double workers = (double)bound->key;
        chart_add(chart,
                  (struct position){title, series, NULL, format_text("%.0f", workers), workers},
                  without_interval(bound->value));
    }
}

static void plot_histogram(struct chart *chart, const struct bench_case *one_case,
                           const struct number_map *histogram)
{
    const char *path = param_text(&one_case->params, &heap_dump_parameter);
    if (!path || chart_panel(chart, path))
        return;
    FOR_EACH (bin, *histogram) {
        const char *bound = spell_quantity((double)bin->key, UNIT_BYTES);
        chart_add(chart, (struct position){path, "objects", NULL, bound, NAN},
                  without_interval(bin->value / (double)one_case->dump->objects));
    }
}

void plot_object_sizes(struct chart *chart, const struct plotted_case *plotted)
{
    if (plotted->one_case->dump)
        plot_histogram(chart, plotted->one_case, &plotted->one_case->dump->objects_by_size);
}

void plot_fan_outs(struct chart *chart, const struct plotted_case *plotted)
{
    if (plotted->one_case->dump)
        plot_histogram(chart, plotted->one_case, &plotted->one_case->dump->objects_by_fan_out);
}

static double ideal_speed_up(const struct graph_profile *graph, uint64_t workers)
{
    FOR_EACH (bound, graph->ideal_speed_up)
        if (bound->key == workers)
            return bound->value;
    return NAN;
}

void add_dump_findings(const struct cases *cases, struct texts *findings)
{
    AUTO_FREE struct texts described = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        const char *path = param_text(&one_case->params, &heap_dump_parameter);
        const struct dump_profile *dump = one_case->dump;
        const struct graph_profile *graph = one_case->graph;
        if (!path || !dump || !graph || texts_contain(&described, path))
            continue;
        APPEND(described, path);
        double growth = (double)dump->bytes / (double)dump->compressed_bytes - 1;
        APPEND(*findings,
               format_text(
                   "%s has %" PRIu64 " objects in %s when wide, which is %.0f%% more than with "
                   "compressed references. The roots reach %" PRIu64 ", to a depth of %" PRIu64
                   ". That bounds the speed-up of 256 workers at %.0f.",
                   path, dump->objects, show_quantity((double)dump->bytes, UNIT_BYTES),
                   100 * growth, graph->objects, graph->depth, ideal_speed_up(graph, 256)));
    }
}

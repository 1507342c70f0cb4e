#include "render/figures/dump_figures.h"

#include "base/units.h"
#include "model/benchmark.h"

#include <stdlib.h>

static void plot_histogram(struct chart *chart, const struct plotted_case *plotted, const char *key)
{
    const json_t *dump = json_object_get(plotted->one_case, "dump");
    const char *panel = get_text(params_of(plotted->one_case), "heap_dump"), *bound;
    json_t *count;
    if (!panel || !dump || json_object_get(chart->panels, panel))
        return;
    json_object_foreach (json_object_get(dump, key), bound, count)
        chart_add(chart,
                  (struct position){panel, "objects", NULL,
                                    spell_quantity(strtod(bound, NULL), UNIT_BYTES).text, NAN},
                  (struct point){number_or_nan(count) / get_number(dump, "objects"), NAN, NAN});
}

void plot_object_sizes(struct chart *chart, const struct plotted_case *plotted)
{
    plot_histogram(chart, plotted, "objects_by_size");
}

void plot_fan_outs(struct chart *chart, const struct plotted_case *plotted)
{
    plot_histogram(chart, plotted, "objects_by_fan_out");
}

void add_dump_findings(const json_t *cases, json_t *findings)
{
    json_t *described = json_object(), *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case) {
        const char *path = get_text(params_of(one_case), "heap_dump");
        const json_t *dump = json_object_get(one_case, "dump"),
                     *graph = json_object_get(one_case, "graph");
        if (!path || !dump || !graph || json_object_get(described, path))
            continue;
        json_object_set(described, path, json_true());
        json_array_append_new(
            findings,
            json_sprintf("%s has %.0f objects in %s, which is %.0f%% more than with compressed "
                         "references. The roots reach %.0f, "
                         "to a depth of %.0f. That bounds the speed-up of 256 workers at %.0f.",
                         path, get_number(dump, "objects"),
                         show_quantity(get_number(dump, "bytes"), UNIT_BYTES).text,
                         100 *
                             (get_number(dump, "bytes") / get_number(dump, "compressed_bytes") - 1),
                         get_number(graph, "objects"), get_number(graph, "depth"),
                         get_number(json_object_get(graph, "ideal_speed_up"), "256")));
    }
    json_decref(described);
}

#include "render/figures/figure.h"

#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_PER_PANEL = 40 };

char *describe_case(const json_t *one_case, const json_t *keys, const char *not_this,
                    const char *nor_this)
{
    char *text = format_text("%s", "");
    const char *key;
    json_t *usual;
    json_object_foreach ((json_t *)keys, key, usual) {
        const json_t *value = json_object_get(params_of(one_case), key);
        if (!value || json_equal(value, usual) || same_text(key, not_this) ||
            same_text(key, nor_this))
            continue;
        char *spelled = spell_parameter(key, value);
        const char *base =
            same_text(key, "log") || same_text(key, "heap_dump") ? basename(spelled) : spelled;
        if (json_is_string(value) && !same_text(key, "without"))
            append_text(&text, ", ", "%s", base);
        else
            append_text(&text, ", ", "%s=%s", option_name(key).text, spelled);
        free(spelled);
    }
    return text;
}

/* A compact pool crosses these lines as it grows. */
static void mark_boundaries(struct chart *chart, const struct plotted_case *plotted)
{
    const json_t *topology =
        json_object_get(json_object_get(plotted->one_case, "host"), "topology");
    double socket = get_number(topology, "cores_in_first_package");
    double cores = get_number(topology, "cores");
    const struct {
        const char *name;
        double last_before;
        bool exists;
    } boundaries[] = {
        {"one socket", socket,
         socket < cores && placement_of(params_of(plotted->one_case)) == PLACEMENT_COMPACT},
        {"SMT beyond", cores, cores < get_number(topology, "cpus")},
    };
    for (size_t i = 0; i < COUNT_OF(boundaries); i++) {
        if (!boundaries[i].exists || plotted->position.x < boundaries[i].last_before)
            continue;
        char *label = format_text("%s", or_empty(plotted->position.variant));
        append_text(&label, ": ", "%s", boundaries[i].name);
        chart_mark(chart, plotted->position.panel, label, boundaries[i].last_before);
        free(label);
    }
}

static void plot_metric(struct chart *chart, const struct plotted_case *plotted)
{
    chart_add(chart, plotted->position,
              point_of(case_estimate(plotted->one_case, plotted->figure->metric)));
    if (same_text(plotted->figure->across, "workers"))
        mark_boundaries(chart, plotted);
}

static void plot_case(struct chart *chart, const struct figure *figure, const json_t *one_case,
                      json_t *varying, size_t index)
{
    const json_t *params = params_of(one_case);
    const json_t *across = figure->across ? json_object_get(params, figure->across) : NULL;
    const char *source = get_text(one_case, "source");
    char *panel = describe_case(one_case, varying, figure->across, figure->series);
    char *name = describe_case(one_case, varying, NULL, NULL);
    char *tick = across ? spell_parameter(figure->across, across) : NULL;
    if (source)
        append_text(&name, ", ", "%s", source);

    struct plotted_case plotted = {figure, one_case, .name = name, .index = index,
                                   .varying = varying};
    plotted.position = (struct position){
        .panel = panel,
        .series = or_empty(figure->series ? get_text(params, figure->series) : NULL),
        .variant = source,
        .tick = tick,
        .x = figure->kind == CHART_LINES ? number_or_nan(across) : NAN,
    };
    (figure->plot ? figure->plot : plot_metric)(chart, &plotted);
    free(panel);
    free(name);
    free(tick);
}

/* Studies change one thing at a time, so their cases are named by that alone: beside each parameter
 * that only studies vary stands the value that the other cases have, and that goes without saying.
 */
json_t *naming_parameters(const json_t *cases)
{
    json_t *varying = varying_parameters(cases);
    json_t *plain = json_array(), *one_case, *value;
    const char *key;
    size_t i;
    json_array_foreach (cases, i, one_case)
        if (!get_text(one_case, "study"))
            json_array_append(plain, one_case);
    json_t *swept = varying_parameters(plain);
    json_object_foreach (params_of(json_array_get(plain, 0)), key, value)
        if (json_object_get(varying, key) && !json_object_get(swept, key) &&
            !same_text(key, "workers"))
            json_object_set(varying, key, value);
    json_decref(swept);
    json_decref(plain);
    return varying;
}

/* That takes two points. */
static bool has_a_curve(const json_t *panel)
{
    const char *name;
    json_t *rows;
    json_object_foreach (json_object_get(panel, "series"), name, rows)
        if (json_array_size(rows) > 1)
            return true;
    return false;
}

struct chart figure_chart(const struct figure *figure, const json_t *cases)
{
    json_t *accepted = json_array(), *one_case, *panel;
    size_t i;
    json_array_foreach (cases, i, one_case)
        if ((!figure->accepts || figure->accepts(one_case)) &&
            (!figure->across || json_object_get(params_of(one_case), figure->across)))
            json_array_append(accepted, one_case);

    struct chart chart = chart_create();
    json_t *varying = naming_parameters(accepted);
    json_array_foreach (accepted, i, one_case)
        plot_case(&chart, figure, one_case, varying, i);
    json_decref(varying);
    json_decref(accepted);

    const char *title;
    void *next;
    json_object_foreach_safe (chart.panels, next, title, panel)
        if (figure->kind == CHART_LINES && figure->across && !has_a_curve(panel))
            json_object_del(chart.panels, title);
    return chart;
}

/* NaN if no sample has it. */
static double total_of(const json_t *one_case, const char *key)
{
    double total = NAN;
    size_t i;
    json_t *sample;
    json_array_foreach (samples_of(one_case), i, sample) {
        double value = sample_value(benchmark_of(one_case), sample, key);
        if (!isnan(value))
            total = isnan(total) ? value : total + value;
    }
    return total;
}

void plot_parts(struct chart *chart, const struct plotted_case *plotted, const struct part *parts,
                const char *whole)
{
    const json_t *one_case = plotted->one_case;
    double divisor =
        whole ? total_of(one_case, whole) : (double)json_array_size(samples_of(one_case));
    char *panel =
        format_text("%*s", (int)(plotted->index / ROWS_PER_PANEL), ""); /* distinct, blank */
    double start = 0;
    for (const struct part *part = parts; part->label; part++) {
        double share = 0;
        for (size_t i = 0; i < COUNT_OF(part->keys) && part->keys[i]; i++)
            share += fmax(total_of(one_case, part->keys[i]), 0);
        share = part->rest_of ? fdim(total_of(one_case, part->rest_of) / divisor, start)
                              : share / divisor;
        chart_reserve(chart, part->label);
        chart_add(chart, (struct position){panel, part->label, NULL, plotted->name, NAN},
                  (struct point){share, start, start + share});
        start += share;
    }
    free(panel);
}

void plot_waste(struct chart *chart, const struct plotted_case *plotted)
{
    static const struct part parts[] = {
        {"unused last buffers", .keys = {"lab_unused_bytes"}},
        {"LAB waste", .keys = {"lab_waste_bytes"}},
        {"LAB undo waste", .keys = {"lab_undo_waste_bytes"}},
        {"region ends", .keys = {"region_end_waste_bytes"}},
        {0},
    };
    plot_parts(chart, plotted, parts, "used_bytes");
}

void plot_ideal_parallelism(struct chart *chart, const struct plotted_case *plotted)
{
    json_t *keys = json_copy(plotted->varying), *speed_up;
    drop_parameters(keys, (const char *[]){"subject", "scan_order", "engine", "without", "workers",
                                           "placement", "memory", "pages", NULL});
    char *panel = describe_case(plotted->one_case, keys, "shape", NULL);
    const char *series = *plotted->position.series ? plotted->position.series : "the dump",
               *workers;
    /* Every engine and worker count meets the same graph, so the first case speaks for all. */
    if (!json_object_get(json_object_get(json_object_get(chart->panels, panel), "series"), series))
        json_object_foreach (
            json_object_get(json_object_get(plotted->one_case, "graph"), "ideal_speed_up"), workers,
            speed_up)
            chart_add(chart, (struct position){panel, series, NULL, workers, strtod(workers, NULL)},
                      (struct point){number_or_nan(speed_up), NAN, NAN});
    free(panel);
    json_decref(keys);
}

#include "render/figures/figure.h"

#include "host/host.h"
#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "model/summary.h"

/* Marks a number of workers, once the sweep has reached it. */
static void mark_workers(struct chart *chart, struct position position, const char *name,
                         double workers)
{
    if (position.x < workers)
        return;
    const char *label = position.variant;
    append_text(&label, ": ", "%s", name);
    chart_mark(chart, position.panel, label, workers);
}

/* With several kinds of core, workers take the fastest kind's SMT siblings before the next kind. */
static void mark_core_kinds(struct chart *chart, const struct plotted_case *plotted)
{
    const struct host *host = plotted->one_case->host;
    if (keeps_to_slower_cores(&plotted->one_case->params))
        return;
    if (host->performance_cores < host->performance_cpus)
        mark_workers(chart, plotted->position, "SMT beyond", host->performance_cores);
    mark_workers(chart, plotted->position, "efficiency cores beyond", host->performance_cpus);
}

/* Where the workers spill onto a second socket, and onto SMT siblings. */
static void mark_boundaries(struct chart *chart, const struct plotted_case *plotted)
{
    const struct host_topology *topology = &plotted->one_case->host->topology;
    if (topology->cores_in_first_package < topology->cores &&
        placement_of(&plotted->one_case->params) == PLACEMENT_COMPACT)
        mark_workers(chart, plotted->position, "one socket", topology->cores_in_first_package);
    if (topology->cores < topology->cpus)
        mark_workers(chart, plotted->position, "SMT beyond", topology->cores);
}

static void plot_metric(struct chart *chart, const struct plotted_case *plotted)
{
    chart_add(chart, plotted->position, case_estimate(plotted->one_case, plotted->figure->metric));
    if (plotted->figure->across != &workers_parameter || !plotted->one_case->host)
        return;
    if (plotted->one_case->host->performance_cpus > 0)
        mark_core_kinds(chart, plotted);
    else
        mark_boundaries(chart, plotted);
}

static void plot_case(struct chart *chart, const struct figure *figure,
                      const struct bench_case *one_case, const struct params *varying, size_t index)
{
    struct params of_panel = *varying;
    DROP_PARAMS(&of_panel, figure->across);
    DROP_PARAMS(&of_panel, figure->series);
    struct value across = param_value(&one_case->params, figure->across);
    struct position position = {
        .panel = describe_case(one_case, &of_panel, NULL),
        .series = or_empty(param_text(&one_case->params, figure->series)),
        .variant = one_case->source,
        .tick = figure->across ? spell_value(figure->across, across) : NULL,
        .x = figure->kind == CHART_LINES ? across.number : NAN,
    };
    const char *name = describe_case(one_case, varying, NULL);
    if (one_case->source && !same_text(name, one_case->source)) /* a log names its result too */
        append_text(&name, ", ", "%s", one_case->source);
    struct plotted_case plotted = {figure, one_case, position, name, index, varying};
    (figure->plot ? figure->plot : plot_metric)(chart, &plotted);
}

/*
 * A study changes one thing from the defaults, so its cases are named by that alone. A parameter
 * that only studies vary is given its default value here, which describe_case() then leaves out.
 * The workers and the layout are always named.
 */
struct params naming_parameters(const struct cases *cases)
{
    AUTO_FREE struct cases plain = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (!one_case->study)
            APPEND(plain, one_case);
    struct params naming = varying_parameters(cases), swept = varying_parameters(&plain);
    FOR_EACH (param, naming)
        if (plain.count > 0 && !has_param(&swept, param->parameter) &&
            param->parameter != &workers_parameter && param->parameter != &layout_parameter)
            param->value = param_value(&plain.items[0]->params, param->parameter);
    return naming;
}

static struct params parameters_to_show(const struct figure *figure, const struct cases *cases)
{
    if (figure->across_sets_others)
        return varying_within(cases, figure->across);
    if (!figure->subject)
        return naming_parameters(cases);
    struct params shown = {0}, others = varying_within(cases, figure->subject);
    set_param(&shown, figure->subject, AUTO_VALUE);
    FOR_EACH (param, others)
        set_param(&shown, param->parameter, param->value);
    return shown;
}

struct chart figure_chart(const struct figure *figure, const struct cases *cases)
{
    AUTO_FREE struct cases accepted = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if ((!figure->accepts || figure->accepts(one_case)) &&
            (!figure->across || !is_auto(param_value(&one_case->params, figure->across))))
            APPEND(accepted, one_case);

    struct chart chart = {0};
    struct params varying = parameters_to_show(figure, &accepted);
    DROP_PARAMS(&varying, figure->ignored);
    for (size_t i = 0; i < accepted.count; i++)
        plot_case(&chart, figure, accepted.items[i], &varying, i);
    if (figure->kind == CHART_LINES && figure->across)
        chart_keep_curves(&chart);
    return chart;
}

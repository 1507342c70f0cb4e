#include "render/metrics/metric_section.h"

#include "model/summary.h"
#include "render/page/frame.h"
#include "trial/engine_parameters.h"

#include <ctype.h>

static size_t count_values(const struct cases *cases, const struct parameter *parameter)
{
    AUTO_FREE struct texts values = {0};
    FOR_EACH_VALUE (one_case, *cases)
        texts_include(&values, spell_value(parameter, param_value(&one_case->params, parameter)));
    return values.count;
}

/* Where each parameter that varies goes in the figure. */
struct arrangement {
    struct params series;
    struct params across;
    struct params panels;
};

/* Rivals, such as engines, stand side by side. Of the rest, the one with most values goes across.
 */
static struct arrangement arrange(const struct cases *cases)
{
    struct params varying = naming_parameters(cases);
    struct arrangement arrangement = {0};
    const struct parameter *across = NULL;
    FOR_EACH (param, varying) {
        const struct parameter *parameter = param->parameter;
        bool is_rival = parameter->is_contested || parameter == &without_parameter;
        set_param(is_rival ? &arrangement.series : &arrangement.panels, parameter, param->value);
        if (!is_rival && (!across || count_values(cases, parameter) > count_values(cases, across)))
            across = parameter;
    }
    if (across) {
        set_param(&arrangement.across, across, AUTO_VALUE);
        DROP_PARAMS(&arrangement.panels, across);
    } else {
        arrangement.across = arrangement.series;
        arrangement.series.count = 0;
    }
    return arrangement;
}

static const char *name_or_default(const struct bench_case *one_case, const struct params *naming)
{
    const char *name = describe_case(one_case, naming, NULL);
    return *name || naming->count == 0 ? name : "default";
}

/* In the multiple of its unit that suits the largest value. */
static struct axis axis_for(const struct metric *metric, double largest)
{
    static const struct axis times[] = {
        {"ms", .unit = 1e6}, {"us", .unit = 1e3}, {"ns", .unit = 1}};
    static const struct axis sizes[] = {
        {"MiB", .unit = 0x1p20}, {"KiB", .unit = 0x1p10}, {"bytes", .unit = 1}};
    static const struct axis counts[] = {
        {"millions", .unit = 1e6}, {"thousands", .unit = 1e3}, {"count", .unit = 1}};
    enum unit unit = metric_unit(metric);
    if (unit == UNIT_FRACTION)
        return (struct axis){"percent", .unit = 0.01};
    if (unit == UNIT_RATIO)
        return (struct axis){replace_character(metric->key, '_', ' '), .unit = 1};
    const struct axis *axis = unit == UNIT_NS ? times : unit == UNIT_BYTES ? sizes : counts;
    while (axis->unit > 1 && largest < axis->unit)
        axis++;
    return *axis;
}

/* A key may come from a result file, and hold anything. */
static const char *file_name(const struct benchmark *benchmark, const struct metric *metric)
{
    const char *name = format_text("metric-%s-", benchmark->name);
    for (const char *at = metric->key; *at; at++)
        append_text(&name, "", "%c", isalnum((unsigned char)*at) || *at == '_' ? *at : '-');
    return name;
}

static void draw_metric(struct gallery *gallery, const struct metric *metric,
                        const struct benchmark *benchmark, const struct cases *cases)
{
    AUTO_FREE struct cases own = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (one_case->benchmark == benchmark && !isnan(case_median(one_case, metric)))
            APPEND(own, one_case);
    if (own.count == 0)
        return;

    struct arrangement arrangement = arrange(&own);
    AUTO_CHART struct chart chart = {0};
    double largest = 0;
    FOR_EACH_VALUE (one_case, own) {
        struct estimate estimate = case_estimate(one_case, metric);
        largest = fmax(largest, estimate.value);
        struct position position = {
            .panel = describe_case(one_case, &arrangement.panels, NULL),
            .series = name_or_default(one_case, &arrangement.series),
            .variant = one_case->source,
            .tick = name_or_default(one_case, &arrangement.across),
            .x = NAN,
        };
        chart_add(&chart, position, estimate);
    }
    const char *help = metric_help(metric);
    struct figure figure = {
        .name = file_name(benchmark, metric),
        .title = format_text("%s, in %s", metric->key, benchmark->name),
        .caption = help ? format_text("%s: %s.", metric->key, help)
                        : format_text("%s, as the samples store it.", metric->key),
        .kind = CHART_BARS,
        .columns = 1,
        .y = axis_for(metric, largest),
        .metric = metric,
    };
    gallery_add(gallery, &figure, &chart);
}

void write_metric_section(struct gallery *gallery, const struct metrics *metrics,
                          const struct cases *cases)
{
    if (metrics->count > 0)
        write_heading(gallery->page, "metrics", "Chosen metrics");
    FOR_EACH_VALUE (metric, *metrics)
        for (size_t i = 0; benchmark_at(i); i++)
            draw_metric(gallery, metric, benchmark_at(i), cases);
}

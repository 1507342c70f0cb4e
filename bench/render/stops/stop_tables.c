#include "render/stops/stop_tables.h"

#include "analysis/stops/sentences.h"
#include "analysis/stops/summary.h"
#include "import/stops/stamp.h"

static const char *show_count(size_t count)
{
    return show_quantity((double)count, UNIT_COUNT);
}

static const char *show_percentile(const struct stop_group *group, size_t percent, double ns)
{
    return has_percentile(percent, group->count) ? show_quantity(ns, UNIT_NS) : NULL;
}

static void add_group_row(struct table *table, const char *name, const char *kind,
                          const char *cause, const struct stop_group *group)
{
    table_add_row(table);
    table_set_cell(table, "JVM", *name ? name : NULL);
    table_set_cell(table, "kind", kind);
    table_set_cell(table, "cause", cause);
    table_set_cell(table, "pauses", show_count(group->count));
    table_set_cell(table, "total", say_duration(group->total_ns));
    table_set_cell(table, "stopped",
                   isnan(group->share) ? NULL : show_quantity(group->share, UNIT_FRACTION));
    table_set_cell(table, "median", show_quantity(group->median_ns, UNIT_NS));
    table_set_cell(table, "p99", show_percentile(group, 99, group->p99_ns));
    table_set_cell(table, "longest", show_quantity(group->longest_ns, UNIT_NS));
}

bool has_stops(const struct bench_case *one_case)
{
    return one_case->logged && one_case->logged->stops.count > 0;
}

struct table stop_table(const struct cases *cases)
{
    struct table table = {.title = "Every pause, by kind and cause"};
    FOR_EACH_VALUE (one_case, *cases) {
        if (!has_stops(one_case))
            continue;
        AUTO_STOP_SUMMARY struct stop_summary summary = summarize_stops(one_case);
        const char *name = name_logged_case(one_case, cases);
        if (one_case->source && !starts_with(name, one_case->source))
            name = format_text("%s%s%s", one_case->source, *name ? ": " : "", name);
        if (cases->count == 1)
            table.subtitle = show_covered_time(one_case->logged);
        if (summary.by_cause.count > 1)
            add_group_row(&table, name, "all", NULL, &summary.all);
        FOR_EACH (group, summary.by_cause)
            add_group_row(&table, name, stop_kind_names[group->kind], group->cause, &group->stops);
        if (summary.failed.count > 0)
            add_group_row(&table, name, "of those, failed", NULL, &summary.failed);
    }
    return table;
}

void add_stop_cells(const struct bench_case *one_case, struct table *table)
{
    AUTO_STOP_SUMMARY struct stop_summary summary = summarize_stops(one_case);
    table_set_cell(table, "stopped", show_quantity(summary.all.share, UNIT_FRACTION));
    table_set_cell(table, "longest", show_quantity(summary.all.longest_ns, UNIT_NS));
    table_set_cell(table, "full", show_count(summary.by_kind[STOP_FULL].count));
    table_set_cell(table, "failed", show_count(summary.failed.count));
}

/* The series of the figure: the kinds, and after them the failed evacuations. */
enum { FAILED_SERIES = STOP_KINDS, SERIES_COUNT };

static size_t series_of(const struct stop *stop)
{
    return stop->evacuation_failed ? FAILED_SERIES : stop->kind;
}

static const char *series_name(size_t series)
{
    return series == FAILED_SERIES ? "evacuation failure" : stop_kind_names[series];
}

static void reserve_colours(struct chart *chart)
{
    static const size_t first[] = {STOP_YOUNG, STOP_FULL, STOP_MIXED, FAILED_SERIES};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        chart_reserve(chart, series_name(first[i]));
    for (size_t series = 0; series < SERIES_COUNT; series++)
        chart_reserve(chart, series_name(series));
}

void plot_time_stopped(struct chart *chart, const struct plotted_case *plotted)
{
    AUTO_STOP_SUMMARY struct stop_summary summary = summarize_stops(plotted->one_case);
    double shares[SERIES_COUNT] = {0}, start = 0;
    FOR_EACH (stop, plotted->one_case->logged->stops)
        shares[series_of(stop)] += fmax(stop->duration_ns, 0) / summary.span_ns;
    reserve_colours(chart);
    for (size_t series = 0; series < SERIES_COUNT; series++) {
        if (!(shares[series] > 0))
            continue;
        chart_add(chart, (struct position){"", series_name(series), NULL, plotted->name, NAN},
                  (struct estimate){shares[series], start, start + shares[series], NAN});
        start += shares[series];
    }
}

void plot_longest_stops(struct chart *chart, const struct plotted_case *plotted)
{
    enum { SLICES = 100 };
    const struct logged_jvm *jvm = plotted->one_case->logged;
    bool by_uptime = has_uptimes(jvm);
    const struct stop *longest[SLICES] = {0};
    FOR_EACH (stop, jvm->stops) {
        double place =
            (stop_start_ns(stop, by_uptime) - jvm->begin_ns) / (jvm->end_ns - jvm->begin_ns);
        if (!(place >= 0 && place <= 1 && stop->duration_ns > 0))
            continue;
        size_t slice = min_size((size_t)(place * SLICES), SLICES - 1);
        if (!longest[slice] || stop->duration_ns > longest[slice]->duration_ns)
            longest[slice] = stop;
    }
    for (size_t slice = 0; slice < SLICES && jvm->stops.count > 1; slice++) {
        if (!longest[slice])
            continue;
        double x = stop_start_ns(longest[slice], by_uptime) - (by_uptime ? 0 : jvm->begin_ns);
        chart_add(chart, (struct position){plotted->name, "longest pause", NULL, NULL, x},
                  without_interval(longest[slice]->duration_ns));
    }
}

#include "render/trend/by_commit.h"

#include "analysis/findings/wording.h"
#include "analysis/trend/sentences.h"
#include "render/page/frame.h"
#include "render/terminal.h"
#include "stats/change_points.h"

void print_trend_findings(FILE *file, const struct trend *trend)
{
    print_findings(file, &trend->findings);
    FOR_EACH_VALUE (note, trend->notes)
        print_wrapped(file, "  ", note);
}

void write_trend_findings(FILE *page, const struct trend *trend)
{
    fputs("<ul>\n", page);
    FOR_EACH (finding, trend->findings)
        write_list_item(page, finding->text);
    fputs("</ul>\n", page);
    FOR_EACH_VALUE (note, trend->notes)
        write_paragraph(page, "fixed", note);
}

static const char *say_origin(const struct trend *trend, const struct trend_series *series)
{
    const char *text = series->is_paired ? "ab" : "runs";
    if (trend->hosts.count > 1)
        append_text(&text, " ", "on host %zu", series->host + 1);
    return text;
}

static void write_steps(FILE *page, const struct trend *trend)
{
    AUTO_TABLE struct table table = {.title = "Steps"};
    FOR_EACH (step, trend->steps) {
        FOR_EACH (shift, step->shifts) {
            table_add_row(&table);
            table_set_cell(&table, "commit", say_range(trend, step));
            table_set_cell(&table, "case", shift->series->name);
            table_set_cell(&table, "from", say_origin(trend, shift->series));
            table_set_cell(&table, "metric", shift->series->metric->key);
            table_set_cell(&table, "verdict", verdict_names[shift->verdict]);
            table_set_cell(&table, "change (95% interval)", say_change(shift->ratio));
        }
    }
    if (table.rows.count > 0)
        write_titled_table(page, &table);
}

static void write_commits(FILE *page, const struct trend *trend)
{
    AUTO_TABLE struct table table = {.title = "Commits"};
    FOR_EACH (run, trend->runs) {
        const struct result *result = run->sides[SIDE_NEW];
        size_t commit = run->commits[SIDE_NEW], base = run->commits[SIDE_BASE];
        table_add_row(&table);
        table_set_cell(&table, "number", format_text("%zu", commit + 1));
        table_set_cell(&table, "commit", trend->commits.items[commit]);
        table_set_cell(&table, "against", base == NO_COMMIT ? NULL : trend->commits.items[base]);
        table_set_cell(&table, "date", *result->date ? result->date : NULL);
        table_set_cell(&table, "file", result->file);
        table_set_cell(&table, "host",
                       trend->hosts.count > 1 ? format_text("%zu: %s", run->host + 1,
                                                            or_empty(result->host->cpu_model))
                                              : NULL);
        table_set_cell(&table, "kernel", result->host->kernel);
    }
    write_folded_table(page, table.title, &table, false);
}

static void plot_series(struct chart *chart, const struct trend *trend,
                        const struct trend_series *series)
{
    struct position measured = {.panel = series->name, .series = say_origin(trend, series)};
    struct position fitted = measured;
    fitted.series = "fitted level";
    fitted.variant = trend->hosts.count > 1 || series->is_paired ? measured.series : NULL;
    FOR_EACH (point, series->points) {
        measured.x = fitted.x = (double)point->commit + 1;
        if (point->runs == 0 && point > series->points.items)
            continue;
        chart_add(chart, measured, without_interval(100 * expm1(point->value)));
        chart_add(chart, fitted, without_interval(100 * expm1(point->level)));
    }
    chart_omit_markers(chart, fitted);
    chart_label_y(chart, series->name, format_text("change in %s (%%)", series->metric->key));
}

static bool has_step(const struct trend *trend, const struct trend_series *series)
{
    FOR_EACH (step, trend->steps)
        FOR_EACH (shift, step->shifts)
            if (shift->series == series)
                return true;
    return false;
}

static const char *read_marks(const struct chart *chart)
{
    AUTO_FREE struct texts commits = {0};
    size_t marked = 0;
    FOR_EACH (panel, chart->panels) {
        marked += panel->marks.count > 0;
        FOR_EACH (mark, panel->marks)
            texts_include(&commits, mark->label);
    }
    if (marked == 0)
        return "No case has a step.";
    return format_text("Steps in %zu of %s, at %s.", marked, say_count(chart->panels.count, "case"),
                       say_list(&commits));
}

static void write_figure(struct gallery *gallery, const struct trend *trend,
                         const struct benchmark *benchmark)
{
    AUTO_CHART struct chart chart = {0};
    for (int wants_steps = 1; wants_steps >= 0; wants_steps--)
        FOR_EACH (series, trend->series)
            if (series->subject->benchmark == benchmark && has_step(trend, series) == wants_steps)
                plot_series(&chart, trend, series);
    FOR_EACH (step, trend->steps)
        FOR_EACH (shift, step->shifts)
            chart_mark(&chart, shift->series->name, trend->commits.items[step->commit],
                       (double)step->commit + 1);

    struct figure figure = {
        .name = format_text("trend-%s", benchmark->name),
        .title = format_text("%s, commit by commit", benchmark->name),
        .caption = "Each case against its first level, with the levels that " CHANGE_POINT_METHOD
                   " fits. Vertical lines mark the steps. Times from separate runs are corrected "
                   "for the machine's speed. Commits are numbered as in the table of commits.",
        .reading = read_marks(&chart),
        .kind = CHART_LINES,
        .columns = 2,
        .has_separate_axes = true,
        .x = {"commit"},
    };
    gallery_add(gallery, &figure, &chart);
}

void write_trend_by_commit(struct gallery *gallery, const struct trend *trend)
{
    write_heading(gallery->page, "trend", "Trend");
    write_steps(gallery->page, trend);
    for (size_t i = 0; benchmark_at(i); i++)
        write_figure(gallery, trend, benchmark_at(i));
    write_commits(gallery->page, trend);
}

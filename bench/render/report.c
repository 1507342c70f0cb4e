#include "render/report.h"

#include "analysis/findings/findings.h"
#include "analysis/machines/sentences.h"
#include "base/output.h"
#include "model/summary.h"
#include "render/case_table.h"
#include "render/contrast/section.h"
#include "render/experiments.h"
#include "render/host_table.h"
#include "render/metrics/metric_section.h"
#include "render/page/count_section.h"
#include "render/page/frame.h"
#include "render/page/gate_section.h"
#include "render/page/ratio_table.h"
#include "render/side_by_side.h"
#include "render/stops/stop_tables.h"
#include "render/stops/two_logs.h"
#include "render/trend/by_commit.h"
#include "render/trend/by_run.h"
#include "results/result_set.h"
#include "results/trend_file.h"

/* `source` may be NULL. */
static void write_warning(FILE *page, const char *source, const char *text)
{
    write_paragraph(page, "warning", source ? format_text("%s: %s", source, text) : text);
}

static void write_warnings(FILE *page, const struct result *result, const char *source)
{
    if (!result->complete)
        write_warning(page, source, "the run was cut short, and lacks some cases or forks");
    FOR_EACH (warning, result->warnings)
        write_warning(page, source, warning->text);
    bool has_unknown = false;
    FOR_EACH_VALUE (one_case, result->cases)
        has_unknown |= !is_known_benchmark(one_case->benchmark);
    if (has_unknown)
        write_warning(page, source,
                      "some cases are of benchmarks that this version lacks, and are not shown");
}

static void write_section(struct gallery *gallery, const struct benchmark *benchmark,
                          const struct cases *cases)
{
    FILE *page = gallery->page;
    AUTO_TABLE struct table table = case_table(benchmark, cases);
    write_heading(page, benchmark->name, table.title);
    AUTO_TABLE struct table stops = stop_table(cases);
    if (stops.rows.count > 0)
        write_titled_table(page, &stops);

    /* An experiment's cases have a figure of their own, and are no part of a sweep. */
    AUTO_FREE struct cases swept = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (!one_case->experiment)
            APPEND(swept, one_case);
    size_t drawn_before = gallery->drawn;
    for (const struct figure *figure = benchmark->figures; figure->name; figure++) {
        AUTO_CHART struct chart chart = figure_chart(figure, &swept);
        gallery_add(gallery, figure, &chart);
    }
    write_folded_table(page, "The numbers", &table, gallery->drawn == drawn_before);
    AUTO_TABLE struct table ratios = ratio_table(benchmark, cases);
    if (ratios.rows.count > 0)
        write_folded_table(page, ratios.title, &ratios, false);
}

/* Which of a report's results go where. */
struct selection {
    const struct results *all;
    struct results runs;     /* of one host, by date; empty unless they make a trend by run */
    struct results shown;    /* case by case: all, or only the latest of a long trend */
    struct results compared; /* those of `shown` to set against the first of them */
};

static void selection_release(struct selection *selection)
{
    free(selection->runs.items);
    free(selection->compared.items);
}

/* One result, or the two sides of an A/B run. */
static struct results latest_run(const struct trend *trend)
{
    struct result **sides = trend->runs.items[trend->runs.count - 1].sides;
    return sides[SIDE_BASE] ? (struct results){.items = sides, .count = SIDES}
                            : (struct results){.items = &sides[SIDE_NEW], .count = 1};
}

static struct selection select_results(const struct results *results, const struct trend *trend)
{
    enum { MAX_RUNS_SIDE_BY_SIDE = 5 };
    struct selection selection = {.all = results, .shown = *results};
    if (!trend)
        selection.runs = trend_runs(results);
    else if (results->count > MAX_RUNS_SIDE_BY_SIDE)
        selection.shown = latest_run(trend);
    const struct results *runs = &selection.runs;
    if (runs->count > MAX_RUNS_SIDE_BY_SIDE)
        selection.shown = (struct results){.items = &runs->items[runs->count - 1], .count = 1};
    /* The gate has compared the sides of an A/B run already, and in pairs. */
    const struct result *first = selection.shown.items[0];
    FOR_EACH_VALUE (result, selection.shown)
        if (result == first || !result->comparison || result->comparison != first->comparison)
            APPEND(selection.compared, result);
    return selection;
}

/* Those of several results are each under its name, and folded if there are many results. */
static void write_findings(FILE *page, struct result *result, size_t result_count)
{
    enum { MAX_UNFOLDED_RESULTS = 2 };
    ensure_findings(result);
    if (result->findings.count == 0 && result_count > 1)
        return;
    if (result_count > 1) {
        fprintf(page, "<details%s><summary>In ",
                result_count <= MAX_UNFOLDED_RESULTS ? " open" : "");
        print_html_text(page, result->source);
        fputs("</summary>\n", page);
    }
    fputs("<ul>\n", page);
    FOR_EACH (finding, result->findings)
        write_list_item(page, finding->text);
    if (result->findings.count == 0)
        write_list_item(page, "These cases give no finding of their own. The sections show them.");
    fputs(result_count > 1 ? "</ul></details>\n" : "</ul>\n", page);
}

static void write_machine_comparisons(FILE *page, const struct results *results)
{
    AUTO_FREE struct findings findings = {0};
    add_machine_comparisons(results, &findings);
    if (findings.count == 0)
        return;
    fputs("<ul>\n", page);
    FOR_EACH (finding, findings)
        write_list_item(page, finding->text);
    fputs("</ul>\n", page);
}

/* All that comes before the contents. */
static void write_opening(FILE *page, const struct selection *selection,
                          const struct report_extras *extras)
{
    write_heading(page, "findings", "Findings");
    if (extras->trend)
        write_trend_findings(page, extras->trend);
    FOR_EACH_VALUE (cause, extras->skipped)
        write_warning(page, "Left out", cause);
    const struct results *described = extras->trend ? &selection->shown : selection->all;
    if (extras->trend && described->count < selection->all->count)
        fputs("<p>The latest run:</p>\n", page);
    write_machine_comparisons(page, described);
    if (extras->logs)
        write_log_comparison_findings(page, extras->logs);
    if (extras->contrast)
        write_contrast_findings(page, extras->contrast);
    FOR_EACH_VALUE (result, selection->shown)
        if (is_gate_base(result))
            write_gate_findings(page, result);
    FOR_EACH_VALUE (result, selection->shown)
        if (!result->comparison)
            write_findings(page, result, selection->shown.count);
    FOR_EACH_VALUE (result, *described)
        write_warnings(page, result, selection->all->count > 1 ? result->source : NULL);
}

static void say_if_only_latest(FILE *page, const struct selection *selection)
{
    if (selection->shown.count < selection->all->count)
        fputs("<p>The rest of this page shows the latest run.</p>\n", page);
}

/* The contents list each section that starts with write_heading(). */
static void write_sections(struct gallery *gallery, const struct selection *selection,
                           const struct report_extras *extras)
{
    FILE *page = gallery->page;
    const struct results *shown = &selection->shown;
    AUTO_FREE struct cases cases = gather_cases(shown);
    if (extras->trend) {
        write_trend_by_commit(gallery, extras->trend);
        say_if_only_latest(page, selection);
    }
    if (extras->contrast)
        write_contrast_section(gallery, extras->contrast);
    write_metric_section(gallery, &extras->metrics, &cases);
    size_t gates = 0;
    FOR_EACH_VALUE (result, *shown)
        if (is_gate_base(result))
            write_gate_section(gallery, result, gates++);
    for (size_t i = 0; i < shown->count; i++)
        write_experiments(gallery, shown->items[i], i);
    if (extras->logs)
        write_log_comparison_section(gallery, extras->logs);
    else if (selection->compared.count > 1)
        write_side_by_side(gallery, &selection->compared);
    if (selection->runs.count > 0)
        write_trend_by_run(gallery, &selection->runs);
    if (!extras->trend)
        say_if_only_latest(page, selection);

    AUTO_FREE struct cases timed = timed_cases(&cases);
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(&timed, benchmark_at(i));
        if (own.count > 0)
            write_section(gallery, benchmark_at(i), &own);
    }
    write_count_section(gallery, &cases);

    AUTO_TABLE struct table hosts = host_table(shown, false);
    write_heading(page, "hosts", "Host and build");
    table_print_html(page, &hosts);
}

/* The sections are written first, and to memory, since the contents come before them. */
static void write_page(struct gallery *gallery, const struct results *results,
                       const struct report_extras *extras)
{
    AUTO_RELEASE(selection_release)
    struct selection selection = select_results(results, extras->trend);
    FOR_EACH_VALUE (result, *results)
        withdraw_unlike_speed_ups(&result->cases);
    AUTO_FREE char *body = NULL;
    size_t length = 0;
    FILE *page = gallery->page;
    gallery->page = open_memstream(&body, &length);
    require_memory(gallery->page != NULL);
    write_sections(gallery, &selection, extras);
    bool is_whole = !ferror(gallery->page);
    require_memory(fclose(gallery->page) == 0 && is_whole && body);
    gallery->page = page;

    write_page_head(page);
    write_opening(page, &selection, extras);
    write_contents(page, body);
    fputs(body, page);
}

enum exit_status write_report(const struct results *results, const char *directory,
                              struct figure_formats formats, const struct report_extras *extras,
                              struct evac_error *error)
{
    const char *path = format_text("%s/index.html", directory);
    const char *figures = format_text("%s/figures", directory);
    struct output output;
    fflush(stdout); /* or, in a shared log, a message lands inside the tables */
    if (!make_directory(directory, error) || !make_directory(figures, error) ||
        (extras->trend &&
         !trend_save(extras->trend, format_text("%s/trend.json", directory), error)) ||
        !output_open(&output, path, error))
        return EXIT_USAGE;

    struct gallery gallery = {.page = output.file, .directory = figures, .formats = formats};
    gallery.latex.directory = directory;
    observe_html_tables(formats.is_for_paper ? save_latex_table : NULL, &gallery.latex);
    write_page(&gallery, results, extras);
    observe_html_tables(NULL, NULL);
    if (formats.is_for_paper && !finish_latex_files(&gallery.latex, &gallery.error))
        gallery.has_failed = true;
    if (gallery.cannot_write)
        output_discard(&output);
    else if (output_commit(&output, error))
        fprintf(stderr, "Wrote %s, with %zu figures\n", path, gallery.drawn);
    else
        return EXIT_FAILED;
    if (formats.is_for_paper && !gallery.has_failed)
        fprintf(stderr, "Wrote %s/index.tex, which shows each figure and table to \\input\n",
                directory);
    if (gallery.has_failed)
        *error = gallery.error;
    return gallery.has_failed ? EXIT_FAILED : EXIT_DONE;
}

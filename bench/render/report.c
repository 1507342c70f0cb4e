#include "render/report.h"

#include "base/output.h"
#include "render/case_table.h"
#include "render/contrast/section.h"
#include "render/experiments.h"
#include "render/host_table.h"
#include "render/metrics/metric_section.h"
#include "render/side_by_side.h"
#include "render/trend.h"
#include "results/result_set.h"

static const char page_head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
    "<title>evacbench report</title>\n<link rel=icon href='data:,'>\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto;"
    " padding: 0 1rem; color: #1c1c1c; background: #fff }\n"
    "h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }\n"
    "nav a { margin-right: 1rem; color: #0072b2 }\n"
    "figure { margin: 1.5rem 0 } img { width: 100% }\n"
    "figcaption, .fixed { color: #555; font-size: 90% }\n"
    ".scroll { overflow-x: auto } table { border-collapse: collapse; font-size: 90% }\n"
    "th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #e4e4e4 }\n"
    ".n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    ".warning { border-left: 4px solid #e69f00; padding-left: .7rem }\n"
    "details { margin: 1.2rem 0 } summary { cursor: pointer; color: #0072b2 }\n"
    "</style>\n<h1>evacbench report</h1>\n";

/* `source` may be NULL. */
static void write_warning(FILE *page, const char *source, const char *text)
{
    fputs("<p class=warning>", page);
    print_html_text(page, source ? format_text("%s: %s", source, text) : text);
    fputs("</p>\n", page);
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
    fprintf(page, "<h2 id=%s>", benchmark->name);
    print_html_text(page, table.title);
    fputs("</h2>\n", page);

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
    bool is_open = gallery->drawn == drawn_before || cases->count <= MAX_UNFOLDED_ROWS;
    fprintf(page, "<details%s><summary>The numbers</summary>\n", is_open ? " open" : "");
    table_print_html(page, &table);
    fputs("</details>\n", page);
}

static void write_navigation(FILE *page, const struct cases *cases, bool has_trend,
                             bool has_several)
{
    fputs("<nav>", page);
    fputs(has_several ? "<a href=#side-by-side>side by side</a> " : "", page);
    fputs(has_trend ? "<a href=#trend>trend</a> " : "", page);
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(cases, benchmark_at(i));
        if (own.count > 0)
            fprintf(page, "<a href=#%s>%s</a> ", benchmark_at(i)->name, benchmark_at(i)->name);
    }
    fputs("<a href=#hosts>host and build</a></nav>\n", page);
}

static void write_page(struct gallery *gallery, const struct results *results,
                       const struct report_extras *extras)
{
    enum { MAX_RUNS_SIDE_BY_SIDE = 5 };
    FILE *page = gallery->page;
    AUTO_FREE struct results runs = trend_runs(results);
    /* With more runs than that, only the trend shows them all. */
    bool shows_latest = runs.count > MAX_RUNS_SIDE_BY_SIDE;
    struct results shown = shows_latest
                               ? (struct results){.items = &runs.items[runs.count - 1], .count = 1}
                               : *results;
    AUTO_FREE struct cases cases = gather_cases(&shown);

    fputs(page_head, page);
    write_navigation(page, &cases, runs.count > 0, shown.count > 1);
    FOR_EACH_VALUE (result, *results)
        write_warnings(page, result, results->count > 1 ? result->source : NULL);
    if (extras->contrast) {
        write_contrast_findings(page, extras->contrast);
        write_contrast_section(gallery, extras->contrast);
    }
    write_metric_section(gallery, &extras->metrics, &cases);
    for (size_t i = 0; i < shown.count; i++)
        write_experiments(gallery, shown.items[i], i);
    if (shown.count > 1)
        write_side_by_side(gallery, &shown);
    if (runs.count > 0)
        write_trend(gallery, &runs);
    if (shows_latest)
        fputs("<p>The rest of this page shows the latest run.</p>\n", page);
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(&cases, benchmark_at(i));
        if (own.count > 0)
            write_section(gallery, benchmark_at(i), &own);
    }

    AUTO_TABLE struct table hosts = host_table(&shown, false);
    fputs("<h2 id=hosts>Host and build</h2>\n", page);
    table_print_html(page, &hosts);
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

#include "render/report.h"

#include "base/output.h"
#include "render/case_table.h"
#include "render/experiments.h"
#include "render/host_table.h"
#include "render/side_by_side.h"
#include "render/trend.h"
#include "results/result_file.h"
#include "results/result_set.h"

#include <stdlib.h>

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

static void write_warning(FILE *page, const json_t *result, bool names_source, const char *text)
{
    fputs("<p class=warning>", page);
    if (names_source) {
        print_html_text(page, or_empty(get_text(result, "source")));
        fputs(": ", page);
    }
    print_html_text(page, text);
    fputs("</p>\n", page);
}

static void write_warnings(FILE *page, const json_t *results)
{
    bool several = json_array_size(results) > 1;
    size_t i, j;
    json_t *result, *value;
    const char *key;
    json_array_foreach (results, i, result) {
        if (json_is_false(json_object_get(result, "complete")))
            write_warning(page, result, several,
                          "the run was cut short, and lacks some cases or forks");
        json_object_foreach (json_object_get(result, "warnings"), key, value)
            write_warning(page, result, several, or_empty(json_string_value(value)));
        size_t unknown = 0;
        json_array_foreach (cases_in(result), j, value)
            unknown += !benchmark_of(value);
        if (unknown > 0)
            write_warning(
                page, result, several,
                "some cases are of benchmarks that this version lacks, and are not shown");
    }
}

static void write_section(struct gallery *gallery, const struct benchmark *benchmark,
                          const json_t *cases)
{
    FILE *page = gallery->page;
    json_t *table = case_table(benchmark, cases);
    fprintf(page, "<h2 id=%s>", benchmark->name);
    print_html_text(page, get_text(table, "title"));
    fputs("</h2>\n", page);

    /* An experiment's cases are in its own figure, and make no sweep with those of others. */
    json_t *swept = json_array(), *one_case;
    size_t drawn = gallery->drawn, i;
    json_array_foreach (cases, i, one_case)
        if (!get_text(one_case, "experiment"))
            json_array_append(swept, one_case);
    for (const struct figure *figure = benchmark->figures; figure->name; figure++) {
        struct chart chart = figure_chart(figure, swept);
        gallery_add(gallery, figure, &chart);
        chart_release(&chart);
    }
    json_decref(swept);
    bool is_open = gallery->drawn == drawn || json_array_size(cases) <= 32;
    fprintf(page, "<details%s><summary>The numbers</summary>\n", is_open ? " open" : "");
    table_print_html(page, table);
    fputs("</details>\n", page);
    json_decref(table);
}

static void write_navigation(FILE *page, const json_t *sections, bool has_trend, bool has_several)
{
    fputs("<nav>", page);
    fputs(has_several ? "<a href=#side-by-side>side by side</a> " : "", page);
    fputs(has_trend ? "<a href=#trend>trend</a> " : "", page);
    for (size_t i = 0; benchmark_at(i); i++)
        if (json_array_size(json_array_get(sections, i)) > 0)
            fprintf(page, "<a href=#%s>%s</a> ", benchmark_at(i)->name, benchmark_at(i)->name);
    fputs("<a href=#hosts>host and build</a></nav>\n", page);
}

static void write_page(struct gallery *gallery, json_t *results)
{
    enum { MAX_RUNS_SIDE_BY_SIDE = 5 };
    FILE *page = gallery->page;
    json_t *by_date = is_series_from_one_host(results) ? results_by_date(results) : NULL;
    size_t runs = json_array_size(by_date);
    /* A long series is for the trend; the other figures then show its latest run. */
    json_t *shown = runs > MAX_RUNS_SIDE_BY_SIDE
                        ? json_pack("[O]", json_array_get(by_date, runs - 1))
                        : json_incref(results);
    json_t *cases = gather_cases(shown), *sections = json_array(), *own;
    size_t i;
    for (i = 0; benchmark_at(i); i++)
        json_array_append_new(sections, cases_of(cases, benchmark_at(i)));

    fputs(page_head, page);
    write_navigation(page, sections, by_date != NULL, json_array_size(shown) > 1);
    write_warnings(page, results);
    json_array_foreach (shown, i, own)
        write_experiments(gallery, own, i);
    if (json_array_size(shown) > 1)
        write_side_by_side(gallery, shown);
    if (by_date)
        write_trend(gallery, by_date);
    if (shown != results)
        fputs("<p>The rest of this page shows the latest run.</p>\n", page);
    json_array_foreach (sections, i, own)
        if (json_array_size(own) > 0)
            write_section(gallery, benchmark_at(i), own);

    json_t *hosts = host_table(shown, false);
    fputs("<h2 id=hosts>Host and build</h2>\n", page);
    table_print_html(page, hosts);
    json_decref(hosts);
    json_decref(sections);
    json_decref(cases);
    json_decref(shown);
    json_decref(by_date);
}

static struct name format_names(size_t index)
{
    static const struct name names[] = {{"svg", NULL}, {"png", NULL}, {"pdf", NULL}, {0}};
    return names[index];
}

json_t *read_figure_formats(const char *list, struct evac_error *error)
{
    json_t *formats = json_pack("[s]", "svg");
    char *copy = format_text("%s", list ? list : "svg");
    for (char *rest = copy; formats && rest;) {
        const char *name = strsep(&rest, ",");
        if (name_index(format_names, name) == SIZE_MAX) {
            fail_unknown(error, "--format", name, format_names);
            json_decref(formats);
            formats = NULL;
        } else if (!same_text(name, "svg")) {
            json_array_append_new(formats, json_string(name));
        }
    }
    free(copy);
    return formats;
}

enum exit_status write_report(json_t *results, const char *directory, const json_t *formats,
                              struct evac_error *error)
{
    struct gallery gallery = {.directory = format_text("%s/figures", directory),
                              .formats = formats};
    char *path = format_text("%s/index.html", directory);
    struct output output;
    enum exit_status status = EXIT_USAGE;
    if (make_directory(directory, error) && make_directory(gallery.directory, error) &&
        output_open(&output, path, error)) {
        gallery.page = output.file;
        write_page(&gallery, results);
        if (gallery.cannot_write) {
            output_discard(&output);
            *error = gallery.error;
        }
        status = !gallery.cannot_write && output_commit(&output, error) ? EXIT_DONE : EXIT_FAILED;
    }
    fflush(stdout); /* or, in a shared log, the next line lands inside the tables */
    if (status == EXIT_DONE)
        fprintf(stderr, "Wrote %s, with %zu figures\n", path, gallery.drawn);
    if (status == EXIT_DONE && gallery.has_failed) {
        *error = gallery.error;
        status = EXIT_FAILED;
    }
    free(gallery.directory);
    free(path);
    return status;
}

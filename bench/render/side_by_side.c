#include "render/side_by_side.h"

#include "analysis/verdict.h"
#include "model/summary.h"
#include "render/case_table.h"
#include "render/host_table.h"
#include "results/result_file.h"

#include <stdlib.h>

/* A ratio here describes; it raises no alarm, and needs no correction for the number of cases. */
#define DESCRIPTIVE_LEVEL 0.05

/* By identity, then source. */
static json_t *match_cases(const json_t *results, const char *ignored)
{
    json_t *matches = json_object(), *result, *one_case;
    size_t r, c;
    json_array_foreach (results, r, result) {
        json_array_foreach (cases_in(result), c, one_case) {
            char *identity = case_identity(one_case, ignored);
            if (benchmark_of(one_case))
                json_array_append(
                    array_member(object_member(matches, identity), get_text(result, "source")),
                    one_case);
            free(identity);
        }
    }
    return matches;
}

static json_t *case_from(const json_t *match, const char *source)
{
    return json_array_get(json_object_get(match, source), 0);
}

static json_t *any_case(json_t *match)
{
    return json_array_get(json_object_iter_value(json_object_iter(match)), 0);
}

/* A case with the match's benchmark and parameters, less one, and nothing else. */
static json_t *bare_case(json_t *match, const char *ignored)
{
    json_t *params = json_copy(params_of(any_case(match)));
    if (ignored)
        json_object_del(params, ignored);
    return json_pack("{sO so}", "benchmark", json_object_get(any_case(match), "benchmark"),
                     "params", params);
}

static void write_table(FILE *page, json_t *table, const char *if_empty)
{
    size_t rows = json_array_size(json_object_get(table, "rows"));
    if (rows > 0 || if_empty) {
        fprintf(page, "<details%s><summary>", rows <= 32 ? " open" : "");
        print_html_text(page, get_text(table, "title"));
        fputs("</summary>\n", page);
        if (rows > 0)
            table_print_html(page, table);
        else
            fprintf(page, "<p>%s</p>\n", if_empty);
        fputs("</details>\n", page);
    }
    json_decref(table);
}

struct study_page {
    struct gallery *gallery;
    const json_t *results;
    const char *reference; /* the first result's source */
    struct chart ratios;
};

typedef void row_filler(struct study_page *page, json_t *table, json_t *match, const json_t *bare,
                        const json_t *varying);

/* A table over the benchmark's matches, with the columns that tell them apart. */
static json_t *table_of_matches(struct study_page *page, const struct benchmark *benchmark,
                                const char *title, const char *ignored, row_filler *fill)
{
    json_t *matches = match_cases(page->results, ignored), *bare = json_array(),
           *own = json_array(), *match;
    const char *identity;
    json_object_foreach (matches, identity, match) {
        if (benchmark_of(any_case(match)) != benchmark)
            continue;
        json_array_append_new(bare, bare_case(match, ignored));
        json_array_append(own, match);
    }
    json_t *table = table_create(title), *varying = table_set_shared_parameters(table, bare);
    size_t i;
    json_array_foreach (own, i, match)
        fill(page, table, match, json_array_get(bare, i), varying);
    json_decref(varying);
    json_decref(own);
    json_decref(bare);
    json_decref(matches);
    return table;
}

static void fill_ratios(struct study_page *page, json_t *table, json_t *match, const json_t *bare,
                        const json_t *varying)
{
    const json_t *reference = case_from(match, page->reference);
    if (!reference || json_object_size(match) < 2)
        return;
    json_t *row = table_add_case_row(table, bare, varying), *cases;
    const char *metric = benchmark_of(bare)->metrics[0].key, *source, *same_heap = "-";
    char *heading = format_text("%s: time", page->reference);
    set_text(row, heading, show_quantity(case_estimate(reference, metric).median, UNIT_NS).text);
    free(heading);
    json_object_foreach (match, source, cases) {
        const json_t *other = json_array_get(cases, 0);
        if (other == reference)
            continue;
        struct judgement judged =
            judge(&(struct gate){0}, reference, other, false, DESCRIPTIVE_LEVEL);
        char *cell = format_text("%s", show_quantity(judged.ratio.value, UNIT_RATIO).text);
        if (!isnan(judged.ratio.low))
            append_text(&cell, " ", "(%.2f to %.2f)", judged.ratio.low,
                        fmin(judged.ratio.high, 999));
        heading = format_text("%s: ratio", source);
        set_text(row, heading, cell);
        free(heading);
        free(cell);
        if (get_text(reference, "heap_checksum") && get_text(other, "heap_checksum") &&
            !same_text(same_heap, "NO"))
            same_heap =
                same_text(get_text(reference, "heap_checksum"), get_text(other, "heap_checksum"))
                    ? "yes"
                    : "NO";

        if (get_text(params_of(bare), "shape") && same_text(benchmark_of(bare)->name, "copy")) {
            char *panel = describe_case(bare, varying, "shape", NULL);
            chart_add(
                &page->ratios,
                (struct position){panel, source, NULL, get_text(params_of(bare), "shape"), NAN},
                (struct point){judged.ratio.value, judged.ratio.low,
                               fmin(judged.ratio.high, 3 * judged.ratio.value)});
            free(panel);
        }
    }
    set_text(row, "same heap", same_heap);
}

/* The case with the most workers up to `limit`. */
static void add_scale_cell(json_t *row, const char *heading, const json_t *cases, double limit)
{
    json_t *best = NULL, *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case) {
        double workers = get_number(params_of(one_case), "workers");
        if (workers <= limit && (!best || workers > get_number(params_of(best), "workers")))
            best = one_case;
    }
    set_text(row, heading, "-");
    if (best)
        json_object_set_new(
            row, heading,
            json_sprintf(
                "%s (%g of %g)",
                show_quantity(case_estimate(best, "gb_per_second").median, UNIT_RATIO).text,
                get_number(params_of(best), "workers"), limit));
}

static void fill_scale(struct study_page *page, json_t *table, json_t *match, const json_t *bare,
                       const json_t *varying)
{
    (void)page;
    const char *source;
    json_t *cases;
    json_object_foreach (match, source, cases) {
        const json_t *topology =
            json_object_get(json_object_get(json_array_get(cases, 0), "host"), "topology");
        bool is_compact = placement_of(params_of(bare)) == PLACEMENT_COMPACT;
        json_t *row = table_add_case_row(table, bare, varying);
        set_text(row, "result", source);
        add_scale_cell(row, "one core", cases, 1);
        add_scale_cell(row, "one socket", cases,
                       is_compact ? get_number(topology, "cores_in_first_package") : 0);
        add_scale_cell(row, "whole machine", cases, get_number(topology, "cpus"));
    }
}

static json_t *unmatched_table(const json_t *results)
{
    json_t *table = table_create("Cases that not every result has"),
           *matches = match_cases(results, NULL), *match;
    const char *identity, *source;
    json_object_foreach (matches, identity, match) {
        if (json_object_size(match) == json_array_size(results))
            continue;
        char *params = spell_parameters(params_of(any_case(match))), *sources = NULL;
        json_t *row = table_add_row(table), *cases;
        json_object_foreach (match, source, cases)
            append_text(&sources, ", ", "%s", source);
        set_text(row, "only in", sources);
        set_text(row, "benchmark", get_text(any_case(match), "benchmark"));
        set_text(row, "parameters", params);
        free(params);
        free(sources);
    }
    json_decref(matches);
    return table;
}

void write_side_by_side(struct gallery *gallery, const json_t *results)
{
    struct study_page page = {gallery, results, get_text(json_array_get(results, 0), "source"),
                              chart_create()};
    FILE *file = gallery->page;
    fputs("<h2 id=side-by-side>Side by side</h2>\n", file);
    json_t *differences = host_table(results, true), *tables = json_array();
    set_text(differences, "title", "What differs between the hosts and builds");
    write_table(file, differences, "Nothing that they record.");

    for (size_t i = 0; benchmark_at(i); i++) {
        char *title =
            format_text("%s: %s, over that of %s (95%% intervals; below 1 is faster)",
                        benchmark_at(i)->name, benchmark_at(i)->metrics[0].key, page.reference);
        json_array_append_new(tables,
                              table_of_matches(&page, benchmark_at(i), title, NULL, fill_ratios));
        free(title);
    }
    char *label = format_text("pause, over %s", page.reference);
    struct figure figure = {
        .name = "side-by-side",
        .title = "Copying, relative to the first result",
        .caption = "Below 1 is faster. Whiskers are 95% intervals, cut off at three times the bar.",
        .kind = CHART_BARS,
        .columns = 1,
        .y = {label},
        .guide = GUIDE_ONE,
    };
    gallery_add(gallery, &figure, &page.ratios);
    free(label);

    write_table(file,
                table_of_matches(&page, benchmark_named("copy"),
                                 "copy: GB/s at each scale (workers used, of those that fit)",
                                 "workers", fill_scale),
                NULL);
    for (size_t i = 0; i < json_array_size(tables); i++)
        write_table(file, json_incref(json_array_get(tables, i)), NULL);
    write_table(file, unmatched_table(results), "None.");
    json_decref(tables);
    chart_release(&page.ratios);
}

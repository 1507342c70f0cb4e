#include "render/side_by_side.h"

#include "analysis/machines/matches.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "render/case_table.h"
#include "render/host_table.h"
#include "results/result_set.h"
#include "scenes/shape.h"

static struct cases subjects_of(const struct matches *matches, const struct benchmark *benchmark)
{
    struct cases subjects = {0};
    FOR_EACH (match, *matches)
        if (match->subject.benchmark == benchmark)
            APPEND(subjects, &match->subject);
    return subjects;
}

/* table_set_shared_parameters(), for the matches of one benchmark. */
static struct params set_shared_parameters(struct table *table, const struct matches *matches,
                                           const struct benchmark *benchmark)
{
    AUTO_FREE struct cases subjects = subjects_of(matches, benchmark);
    return table_set_shared_parameters(table, &subjects);
}

/* A table without rows is left out, unless there is a sentence for that. */
static void write_table(FILE *page, const struct table *table, const char *if_empty)
{
    if (table->rows.count == 0 && !if_empty)
        return;
    fprintf(page, "<details%s><summary>", table->rows.count <= MAX_UNFOLDED_ROWS ? " open" : "");
    print_html_text(page, table->title);
    fputs("</summary>\n", page);
    if (table->rows.count > 0)
        table_print_html(page, table);
    else
        fprintf(page, "<p>%s</p>\n", or_empty(if_empty));
    fputs("</details>\n", page);
}

static struct estimate headline_ratio(const struct bench_case *over, const struct bench_case *under)
{
    return ratio_across_results(over, under, case_headline(over));
}

/* NULL if there is none. */
static const char *ratio_cell(struct estimate ratio)
{
    if (isnan(ratio.value))
        return NULL;
    const char *cell = show_quantity(ratio.value, UNIT_RATIO);
    if (!isnan(ratio.low))
        append_text(&cell, " ", "(%.2f to %.2f)", ratio.low, fmin(ratio.high, 999));
    return cell;
}

static bool has_ratios(const struct match *match, const struct benchmark *benchmark,
                       const char *reference)
{
    return match->subject.benchmark == benchmark && match->firsts.count >= 2 &&
           same_text(match->firsts.items[0]->source, reference);
}

static void add_ratio_cells(struct table *table, const struct cases *cases)
{
    static const char *const words[] = {
        [ANSWER_UNKNOWN] = "-", [ANSWER_NO] = "NO", [ANSWER_YES] = "yes"};
    const struct bench_case *reference = cases->items[0];
    const struct metric *headline = case_headline(reference);
    table_set_cell(
        table,
        format_text("%s: %s", reference->source, is_counted(reference) ? headline->key : "time"),
        show_quantity(case_median(reference, headline), metric_unit(headline)));

    enum answer same_heap = ANSWER_UNKNOWN;
    for (size_t i = 1; i < cases->count; i++) {
        const struct bench_case *other = cases->items[i];
        table_set_cell(table, format_text("%s: ratio", other->source),
                       ratio_cell(headline_ratio(other, reference)));
        if (same_heap != ANSWER_NO && other->heap_checksum)
            same_heap = copied_same_heap(other, reference);
    }
    table_set_cell(table, "same heap", words[same_heap]);
}

static void write_ratio_table(FILE *page, const struct matches *matches,
                              const struct benchmark *benchmark, const char *reference)
{
    const char *metric = benchmark->choose_headline ? "time" : headline_metric(benchmark)->key;
    AUTO_FREE struct cases subjects = subjects_of(matches, benchmark);
    AUTO_FREE struct cases counted = counted_cases(&subjects);
    if (counted.count > 0)
        metric = counted.count == subjects.count
                     ? instructions_metric.key
                     : format_text("%s or %s", metric, instructions_metric.key);
    AUTO_TABLE struct table table = {
        .title = format_text("%s: %s, over that of %s (95%% intervals; below 1 is faster)",
                             benchmark->name, metric, reference)};
    struct params varying = set_shared_parameters(&table, matches, benchmark);
    FOR_EACH (match, *matches) {
        if (has_ratios(match, benchmark, reference)) {
            table_add_case_row(&table, &match->subject, &varying);
            if (benchmark->choose_headline)
                table_set_cell(&table, "metric", case_headline(&match->subject)->key);
            add_ratio_cells(&table, &match->firsts);
        }
    }
    write_table(page, &table, NULL);
}

/* Across what the benchmark's first figure is across: its programs, or its shapes. */
static void write_ratio_figure(struct gallery *gallery, const struct matches *matches,
                               const struct benchmark *benchmark, const char *reference)
{
    const struct parameter *across = benchmark->figures[0].across;
    AUTO_FREE struct cases subjects = subjects_of(matches, benchmark);
    struct params varying = benchmark->figures[0].across_sets_others
                                ? varying_within(&subjects, across)
                                : varying_parameters(&subjects);
    AUTO_CHART struct chart chart = {0};
    FOR_EACH (match, *matches) {
        const char *tick = param_text(&match->subject.params, across);
        if (!tick || is_counted(&match->subject) || !has_ratios(match, benchmark, reference))
            continue;
        const char *panel = describe_case(&match->subject, &varying, PARAMETERS(across));
        for (size_t i = 1; i < match->firsts.count; i++) {
            const struct bench_case *other = match->firsts.items[i];
            struct estimate ratio = headline_ratio(other, match->firsts.items[0]);
            ratio.high = fmin(ratio.high, 3 * ratio.value);
            chart_add(&chart, (struct position){panel, other->source, NULL, tick, NAN}, ratio);
        }
    }
    struct figure figure = {
        .name = across == &shape_parameter ? "side-by-side"
                                           : format_text("side-by-side-%s", benchmark->name),
        .title = format_text("%s, relative to the first result", benchmark->name),
        .caption = "Below 1 is faster. Whiskers are 95% intervals, cut off at three times the bar.",
        .kind = CHART_BARS,
        .columns = 1,
        .y = {format_text("pause, over %s", reference)},
        .guide = GUIDE_ONE,
        .longest_whisker = 3,
    };
    gallery_add(gallery, &figure, &chart);
}

static const char *const part_names[PART_COUNT] = {
    [PART_CORE] = "one core", [PART_SOCKET] = "one socket", [PART_WHOLE] = "whole machine"};

static const char *rate_cell(const struct bench_case *one_case)
{
    if (!one_case)
        return "not run";
    return format_text("%s on %g",
                       show_quantity(case_median(one_case, &gb_per_second_metric), UNIT_RATIO),
                       param_number(&one_case->params, &workers_parameter));
}

static void add_scale_cells(struct table *table, const struct match *match, const char *source)
{
    const char *reference = match->firsts.items[0]->source;
    table_set_cell(table, "result", source);
    for (enum machine_part part = 0; part < PART_COUNT; part++) {
        const struct bench_case *own = case_filling(match, source, part);
        const struct bench_case *first = case_filling(match, reference, part);
        table_set_cell(table, part_names[part], rate_cell(own));
        table_set_cell(table, format_text("%s: ratio", part_names[part]),
                       own == first
                           ? NULL
                           : ratio_cell(ratio_across_results(own, first, &gb_per_second_metric)));
    }
}

static void note_restrictions(struct table *table, const struct results *results)
{
    FOR_EACH_VALUE (result, *results)
        if (result->host && usable_cpus_of(result->host) < result->host->present_cpus)
            table_add_note(table,
                           "%s could use only %g of its host's %g CPUs, and they count as "
                           "its machine.",
                           result->source, usable_cpus_of(result->host),
                           result->host->present_cpus);
}

static void write_scale_table(FILE *page, const struct results *results, const struct cases *cases,
                              const struct benchmark *benchmark)
{
    AUTO_FREE struct cases own = cases_of(cases, benchmark);
    AUTO_MATCHES struct matches matches = match_cases(&own, PARAMETERS(&workers_parameter));
    AUTO_TABLE struct table table = {
        .title = format_text("%s: GB/s on so many workers, and over the first result's (95%% "
                             "intervals; above 1 is faster)",
                             benchmark->name)};
    struct params varying = set_shared_parameters(&table, &matches, benchmark);
    FOR_EACH (match, matches) {
        FOR_EACH_VALUE (first, match->firsts) {
            table_add_case_row(&table, &match->subject, &varying);
            add_scale_cells(&table, match, first->source);
        }
    }
    note_restrictions(&table, results);
    write_table(page, &table, NULL);
}

static void write_unmatched_table(FILE *page, const struct matches *matches, size_t result_count)
{
    AUTO_TABLE struct table table = {.title = "Cases that not every result has"};
    FOR_EACH (match, *matches) {
        if (match->firsts.count == result_count || !is_known_benchmark(match->subject.benchmark))
            continue;
        const char *sources = NULL;
        FOR_EACH_VALUE (first, match->firsts)
            append_text(&sources, ", ", "%s", first->source);
        table_add_row(&table);
        table_set_cell(&table, "only in", sources);
        table_set_cell(&table, "benchmark", match->subject.benchmark->name);
        table_set_cell(&table, "parameters", spell_params(&match->subject.params));
    }
    write_table(page, &table, "None.");
}

/* A log's pauses ran on a host that it does not describe. */
static void write_host_differences(FILE *page, const struct results *results)
{
    AUTO_FREE struct results hosted = {0};
    FOR_EACH_VALUE (result, *results)
        if (result->host)
            APPEND(hosted, result);
    if (hosted.count < 2)
        return;
    AUTO_TABLE struct table differences = host_table(&hosted, true);
    differences.title = "What differs between the hosts and builds";
    write_table(page, &differences, "The hosts and the builds are alike.");
}

/* The first result that has the benchmark, or NULL. */
static const char *reference_for(const struct cases *cases, const struct benchmark *benchmark)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (one_case->benchmark == benchmark)
            return one_case->source;
    return NULL;
}

void write_side_by_side(struct gallery *gallery, const struct results *all)
{
    FILE *page = gallery->page;
    AUTO_FREE struct results results = comparable_results(all);
    if (results.count < 2)
        return;
    fputs("<h2 id=side-by-side>Side by side</h2>\n", page);
    write_host_differences(page, &results);

    AUTO_FREE struct cases cases = gather_cases(&results);
    AUTO_FREE struct cases timed = timed_cases(&cases);
    AUTO_MATCHES struct matches matches = match_cases(&cases, NULL);
    for (size_t i = 0; benchmark_at(i); i++) {
        const char *reference = reference_for(&timed, benchmark_at(i));
        if (reference && compares_hosts(benchmark_at(i))) {
            write_ratio_figure(gallery, &matches, benchmark_at(i), reference);
            write_scale_table(page, &results, &timed, benchmark_at(i));
        }
    }
    for (size_t i = 0; benchmark_at(i); i++) {
        const char *reference = reference_for(&cases, benchmark_at(i));
        if (reference)
            write_ratio_table(page, &matches, benchmark_at(i), reference);
    }
    write_unmatched_table(page, &matches, results.count);
}

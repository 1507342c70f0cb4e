#include "render/side_by_side.h"

#include "model/common_parameters.h"
#include "model/summary.h"
#include "render/case_table.h"
#include "render/host_table.h"
#include "results/result_set.h"
#include "scenes/shape.h"
#include "stats/ratio.h"

/* The cases, from all the results, that have one benchmark and the same parameters. */
struct match {
    struct bench_case subject; /* has only those two */
    struct cases cases;
    struct cases firsts; /* one from each result that has any, in the results' order */
};

struct matches {
    VECTOR_MEMBERS(struct match);
};

static void matches_release(struct matches *matches)
{
    FOR_EACH (match, *matches) {
        free(match->cases.items);
        free(match->firsts.items);
    }
    free(matches->items);
}

static struct matches match_cases(const struct cases *cases, parameter_list ignored)
{
    struct matches matches = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        size_t number = text_number(&identities, case_identity(one_case, ignored));
        if (number >= matches.count) {
            struct bench_case subject = {.benchmark = one_case->benchmark,
                                         .params = one_case->params};
            drop_params(&subject.params, ignored);
            APPEND(matches, {.subject = subject});
        }
        struct match *match = &matches.items[number];
        struct cases *firsts = &match->firsts;
        APPEND(match->cases, one_case);
        if (firsts->count == 0 ||
            !same_text(firsts->items[firsts->count - 1]->source, one_case->source))
            APPEND(*firsts, one_case);
    }
    return matches;
}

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

static enum answer copied_same_heap(const struct bench_case *a, const struct bench_case *b)
{
    if (!a->heap_checksum || !b->heap_checksum)
        return ANSWER_UNKNOWN;
    return answer_of(same_text(a->heap_checksum, b->heap_checksum));
}

static struct estimate headline_ratio(const struct bench_case *over, const struct bench_case *under)
{
    if (copied_same_heap(over, under) == ANSWER_NO)
        return NO_ESTIMATE;
    AUTO_FREE struct numbers overs = fork_medians(over, headline_metric(over->benchmark));
    AUTO_FREE struct numbers unders = fork_medians(under, headline_metric(over->benchmark));
    return ratio_of_groups(&overs, &unders, DESCRIPTIVE_LEVEL);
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
    double time_ns = case_median(reference, headline_metric(reference->benchmark));
    table_set_cell(table, format_text("%s: time", reference->source),
                   show_quantity(time_ns, UNIT_NS));

    enum answer same_heap = ANSWER_UNKNOWN;
    for (size_t i = 1; i < cases->count; i++) {
        const struct bench_case *other = cases->items[i];
        struct estimate ratio = headline_ratio(other, reference);
        const char *cell = show_quantity(ratio.value, UNIT_RATIO);
        if (!isnan(ratio.low))
            append_text(&cell, " ", "(%.2f to %.2f)", ratio.low, fmin(ratio.high, 999));
        table_set_cell(table, format_text("%s: ratio", other->source), cell);
        if (same_heap != ANSWER_NO && other->heap_checksum)
            same_heap = copied_same_heap(other, reference);
    }
    table_set_cell(table, "same heap", words[same_heap]);
}

static void write_ratio_table(FILE *page, const struct matches *matches,
                              const struct benchmark *benchmark, const char *reference)
{
    AUTO_TABLE struct table table = {
        .title = format_text("%s: %s, over that of %s (95%% intervals; below 1 is faster)",
                             benchmark->name, headline_metric(benchmark)->key, reference)};
    struct params varying = set_shared_parameters(&table, matches, benchmark);
    FOR_EACH (match, *matches) {
        if (has_ratios(match, benchmark, reference)) {
            table_add_case_row(&table, &match->subject, &varying);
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
        if (!tick || !has_ratios(match, benchmark, reference))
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
    };
    gallery_add(gallery, &figure, &chart);
}

/* The copy rate of that result's case with the most workers up to `limit`; NULL if it has none. */
static const char *rate_within(const struct match *match, const char *source, double limit)
{
    const struct bench_case *best = NULL;
    double most = 0;
    FOR_EACH_VALUE (one_case, match->cases) {
        double workers = param_number(&one_case->params, &workers_parameter);
        if (same_text(one_case->source, source) && workers <= limit && workers > most) {
            best = one_case;
            most = workers;
        }
    }
    if (!best)
        return NULL;
    double rate = case_median(best, &gb_per_second_metric);
    return format_text("%s (%g of %g)", show_quantity(rate, UNIT_RATIO), most, limit);
}

static void write_scale_table(FILE *page, const struct cases *cases,
                              const struct benchmark *benchmark)
{
    AUTO_FREE struct cases own = cases_of(cases, benchmark);
    AUTO_RELEASE(matches_release)
    struct matches matches = match_cases(&own, PARAMETERS(&workers_parameter));
    AUTO_TABLE struct table table = {
        .title = format_text("%s: GB/s at each scale (workers used, of those that fit)",
                             benchmark->name)};
    struct params varying = set_shared_parameters(&table, &matches, benchmark);
    FOR_EACH (match, matches) {
        bool is_compact = placement_of(&match->subject.params) == PLACEMENT_COMPACT;
        FOR_EACH_VALUE (first, match->firsts) {
            const struct host *host = first->host;
            double socket = host && is_compact ? host->topology.cores_in_first_package : 0;
            double cpus = host ? host->topology.cpus : 0;
            table_add_case_row(&table, &match->subject, &varying);
            table_set_cell(&table, "result", first->source);
            table_set_cell(&table, "one core", rate_within(match, first->source, 1));
            table_set_cell(&table, "one socket", rate_within(match, first->source, socket));
            table_set_cell(&table, "whole machine", rate_within(match, first->source, cpus));
        }
    }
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

/* Hosts are compared on the benchmarks that report a copy rate. */
static bool compares_hosts(const struct benchmark *benchmark)
{
    for (const struct column *column = benchmark->columns; column->metric; column++)
        if (column->metric == &gb_per_second_metric)
            return true;
    return false;
}

void write_side_by_side(struct gallery *gallery, const struct results *results)
{
    FILE *page = gallery->page;
    fputs("<h2 id=side-by-side>Side by side</h2>\n", page);
    AUTO_TABLE struct table differences = host_table(results, true);
    differences.title = "What differs between the hosts and builds";
    write_table(page, &differences, "Nothing that they record.");

    const char *reference = results->items[0]->source;
    AUTO_FREE struct cases cases = gather_cases(results);
    AUTO_RELEASE(matches_release) struct matches matches = match_cases(&cases, NULL);
    for (size_t i = 0; benchmark_at(i); i++) {
        if (compares_hosts(benchmark_at(i))) {
            write_ratio_figure(gallery, &matches, benchmark_at(i), reference);
            write_scale_table(page, &cases, benchmark_at(i));
        }
    }
    for (size_t i = 0; benchmark_at(i); i++)
        write_ratio_table(page, &matches, benchmark_at(i), reference);
    write_unmatched_table(page, &matches, results->count);
}

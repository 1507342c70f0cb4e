#include "render/page/ratio_table.h"

#include "model/summary.h"
#include "render/case_table.h"

/* A ratio this many times above or below the quotient of its medians needs explaining. */
#define NOTABLE_GAP 1.1

struct ratio {
    const struct speed_up *speed_up;
    const char *heading; /* NULL if the benchmark's table leaves it out */
    const struct bench_case *baseline;
    const struct bench_case *subject;
    struct estimate estimate;
    double baseline_ns;
    double subject_ns;
};

struct ratios {
    VECTOR_MEMBERS(struct ratio);
};

static const char *heading_of(const struct benchmark *benchmark, const struct metric *metric)
{
    for (const struct column *column = benchmark->columns; column->metric; column++)
        if (column->metric == metric)
            return column->heading;
    return NULL;
}

/* For the cases of one result. A baseline's ratio to itself is left out. */
static void add_ratios(struct ratios *ratios, const struct speed_up *speed_up,
                       const struct cases *cases)
{
    AUTO_INDEX struct case_index baselines = index_baselines(cases, speed_up);
    FOR_EACH_VALUE (one_case, *cases) {
        const struct bench_case *baseline = find_case(&baselines, one_case);
        const struct metric *time = headline_metric(one_case->benchmark);
        struct estimate estimate = case_estimate(one_case, speed_up->metric);
        if (baseline && baseline != one_case && estimate.value > 0 &&
            has_speed_up(one_case, speed_up))
            APPEND(*ratios,
                   {speed_up, heading_of(one_case->benchmark, speed_up->metric), baseline, one_case,
                    estimate, case_median(baseline, time), case_median(one_case, time)});
    }
}

static struct ratios ratios_of(const struct benchmark *benchmark, const struct cases *cases)
{
    struct ratios ratios = {0};
    AUTO_FREE struct texts sources = {0};
    FOR_EACH_VALUE (one_case, *cases)
        texts_include(&sources, or_empty(one_case->source));
    FOR_EACH_VALUE (source, sources) {
        AUTO_FREE struct cases own = {0};
        FOR_EACH_VALUE (one_case, *cases)
            if (same_text(source, or_empty(one_case->source)))
                APPEND(own, one_case);
        for (size_t i = 0; speed_up_at(benchmark, i); i++)
            add_ratios(&ratios, speed_up_at(benchmark, i), &own);
    }
    return ratios;
}

static double gap_of(const struct ratio *ratio)
{
    double gap = fabs(log(ratio->estimate.value * ratio->subject_ns / ratio->baseline_ns));
    return isfinite(gap) ? gap : 0;
}

static int by_falling_gap(const void *left, const void *right)
{
    return (gap_of(left) < gap_of(right)) - (gap_of(left) > gap_of(right));
}

static const char *show_interval(struct estimate ratio)
{
    return isnan(ratio.low)                  ? NULL
           : ratio.high < 1000 * ratio.value ? format_text("%.2f to %.2f", ratio.low, ratio.high)
                                             : format_text("%.2f and up", ratio.low);
}

/* The times of the forks, in pairs. */
static const char *show_rounds(const struct ratio *ratio)
{
    enum { MOST_SHOWN = 7 };
    const struct metric *time = headline_metric(ratio->subject->benchmark);
    AUTO_FREE struct numbers overs = fork_medians(ratio->baseline, time);
    AUTO_FREE struct numbers unders = fork_medians(ratio->subject, time);
    size_t rounds = min_size(overs.count, unders.count);
    const char *text = "";
    for (size_t i = 0; i < min_size(rounds, MOST_SHOWN); i++)
        append_text(&text, ", ", "%s / %s", show_quantity(overs.items[i], UNIT_NS),
                    show_quantity(unders.items[i], UNIT_NS));
    if (rounds > MOST_SHOWN)
        append_text(&text, " ", "and %zu more", rounds - MOST_SHOWN);
    return text;
}

static void add_gap_notes(struct table *table, struct ratios *ratios, const struct cases *cases)
{
    enum { MOST_EXPLAINED = 3 };
    qsort(ratios->items, ratios->count, sizeof *ratios->items, by_falling_gap);
    struct params naming = varying_parameters(cases);
    size_t notable = 0;
    FOR_EACH (ratio, *ratios) {
        if (!ratio->heading || gap_of(ratio) < log(NOTABLE_GAP) || ++notable > MOST_EXPLAINED)
            continue;
        const char *name = describe_case(ratio->subject, &naming, NULL);
        if (ratio->subject->source)
            append_text(&name, ", ", "%s", ratio->subject->source);
        table_add_note(table,
                       "For %s, '%s' is %.2f, though the medians, %s / %s, give %.2f. The rounds "
                       "differ: %s.",
                       name, ratio->heading, ratio->estimate.value,
                       show_quantity(ratio->baseline_ns, UNIT_NS),
                       show_quantity(ratio->subject_ns, UNIT_NS),
                       ratio->baseline_ns / ratio->subject_ns, show_rounds(ratio));
    }
    if (notable > MOST_EXPLAINED)
        table_add_note(table, "So it is with %zu more, which a report's table of speed-ups lists.",
                       notable - MOST_EXPLAINED);
}

static const char *describe_ratio(const struct benchmark *benchmark, const struct metric *metric)
{
    for (size_t i = 0; speed_up_at(benchmark, i); i++)
        if (speed_up_at(benchmark, i)->metric == metric)
            return format_text("the %s %s, over this row's", benchmark->columns[0].heading,
                               speed_up_at(benchmark, i)->baseline_name);
    return metric->help;
}

static bool any_has(const struct cases *cases, const struct metric *metric)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (!isnan(case_median(one_case, metric)))
            return true;
    return false;
}

void add_ratio_notes(struct table *table, const struct benchmark *benchmark,
                     const struct cases *cases)
{
    for (const struct column *column = benchmark->columns; column->metric; column++)
        if (column->heading && column->metric->unit == UNIT_RATIO && any_has(cases, column->metric))
            table_add_note(table, "'%s' is %s.", column->heading,
                           describe_ratio(benchmark, column->metric));
    AUTO_FREE struct ratios ratios = ratios_of(benchmark, cases);
    if (ratios.count == 0)
        return;
    table_add_note(table, "Speed-ups pair the forks of each round, so they need not equal the "
                          "quotient of two medians.");
    add_gap_notes(table, &ratios, cases);
}

struct table ratio_table(const struct benchmark *benchmark, const struct cases *cases)
{
    struct table table = {.title = "What each speed-up is a ratio of"};
    struct params varying = table_set_shared_parameters(&table, cases);
    AUTO_FREE struct ratios ratios = ratios_of(benchmark, cases);
    FOR_EACH (ratio, ratios) {
        table_add_case_row(&table, ratio->subject, &varying);
        table_set_cell(&table, "baseline", ratio->speed_up->baseline_name);
        table_set_cell(&table, "its median", show_quantity(ratio->baseline_ns, UNIT_NS));
        table_set_cell(&table, "this median", show_quantity(ratio->subject_ns, UNIT_NS));
        table_set_cell(&table, "speed-up", show_quantity(ratio->estimate.value, UNIT_RATIO));
        table_set_cell(&table, "interval", show_interval(ratio->estimate));
        table_set_cell(&table, "rounds, where they tell otherwise",
                       gap_of(ratio) < log(NOTABLE_GAP) ? NULL : show_rounds(ratio));
    }
    table_add_note(&table, "A speed-up is the trimmed geometric mean, over the rounds, of the "
                           "baseline's time over this case's. Its interval holds at 95%%.");
    return table;
}

#include "render/comparison_output.h"

#include "analysis/counted/moved_functions.h"
#include "analysis/findings/differences.h"
#include "analysis/findings/wording.h"
#include "analysis/gate.h"
#include "render/case_table.h"
#include "render/terminal.h"
#include "results/comparison_file.h"

#include <inttypes.h>

/* Less drift than this is not worth a remark. */
#define NOTABLE_DRIFT 0.05

static const struct name format_names[] = {
    [COMPARISON_TEXT] = {"text", NULL},
    [COMPARISON_MARKDOWN] = {"markdown", NULL},
    [COMPARISON_JSON] = {"json", NULL},
    {0},
};
const struct choices comparison_formats = {.names = format_names};

static const char *show_ratio(double ratio)
{
    if (isnan(ratio))
        return "-";
    return ratio < 1000 ? format_text("%.3f", ratio) : "1000+";
}

static const char *show_interval(struct estimate ratio)
{
    if (isnan(ratio.low))
        return "-";
    return format_text("%s to %s", show_ratio(ratio.low), show_ratio(ratio.high));
}

/* NULL if there is nothing to say. */
static const char *explain(const struct judgement *judgement)
{
    const char *why = judgement->reason ? judgement->reason : name_moved_function(judgement);
    double change = judgement->phase_change_ns;
    if (judgement->phase && isnan(change))
        append_text(&why, "; ", "mostly %s", judgement->phase->key);
    else if (judgement->phase)
        append_text(&why, "; ", "%s %s%s", judgement->phase->key, change > 0 ? "+" : "",
                    show_quantity(change, UNIT_NS));
    if (fabs(judgement->drift - 1) > NOTABLE_DRIFT)
        append_text(&why, "; ", "the machine drifted by %+.0f%%", 100 * (judgement->drift - 1));
    return why;
}

void set_ratio_cells(struct table *table, struct estimate ratio)
{
    table_set_cell(table, "ratio", show_ratio(ratio.value));
    table_set_cell(table, "interval", show_interval(ratio));
}

void set_verdict_cell(struct table *table, enum verdict verdict)
{
    table_set_cell(table, "verdict", verdict == VERDICT_SLOWER ? "SLOWER" : verdict_names[verdict]);
}

void set_judgement_cells(struct table *table, const struct judgement *judgement)
{
    for (enum side side = 0; side < SIDES; side++)
        table_set_cell(table, side_names[side],
                       show_quantity(judgement->medians[side], metric_unit(judgement->metric)));
    set_ratio_cells(table, judgement->ratio);
    table_set_cell(table, "forks",
                   format_text("%" PRIu64 "/%" PRIu64, judgement->forks[SIDE_BASE],
                               judgement->forks[SIDE_NEW]));
    set_verdict_cell(table, judgement->verdict);
    table_set_cell(table, "why", explain(judgement));
}

/* "copy: pause_ns", after the name of its group if it has one. */
static const char *table_title(const struct judgement *judgement)
{
    const char *title = judgement->group ? format_text("[%s]", judgement->group) : NULL;
    append_text(&title, " ", "%s: %s", judgement->subject->benchmark->name, judgement->metric->key);
    return title;
}

static bool share_table(const struct judgement *a, const struct judgement *b)
{
    return a->subject->benchmark == b->subject->benchmark && a->metric == b->metric &&
           same_or_both_null(a->group, b->group);
}

/* All the judgements that share a table with `first`. */
static struct table benchmark_table(const struct comparison *comparison,
                                    const struct judgement *first)
{
    AUTO_FREE struct cases cases = {0};
    FOR_EACH (judgement, comparison->judgements)
        if (share_table(judgement, first))
            APPEND(cases, judgement->subject);

    struct table table = {.title = table_title(first)};
    struct params varying = table_set_shared_parameters(&table, &cases);
    FOR_EACH (judgement, comparison->judgements) {
        if (share_table(judgement, first)) {
            struct bench_case subject = {.params = judgement->subject->params}; /* of no result */
            table_add_case_row(&table, &subject, &varying);
            set_judgement_cells(&table, judgement);
            if (judgement->is_excused)
                table_set_cell(&table, "verdict", "excused");
        }
    }
    return table;
}

static const char *show_threshold(double threshold)
{
    return format_text("%.3g%%", 100 * threshold);
}

static struct table pools_table(const struct comparison *comparison)
{
    struct table table = {.title = "Pools: the geometric mean of several cases' ratios"};
    FOR_EACH (pool, comparison->pools) {
        table_add_row(&table);
        table_set_cell(&table, "group", pool->group);
        table_set_cell(&table, "engine", pool->engine ? pool->engine : "all");
        table_set_cell(&table, "metric", pool->metric->key);
        set_ratio_cells(&table, pool->ratio);
        table_set_cell(&table, "above 1",
                       format_text("%" PRIu64 " of %" PRIu64, pool->cases_above_one, pool->cases));
        table_set_cell(&table, "threshold", show_threshold(pool->threshold));
        set_verdict_cell(&table, pool->verdict);
    }
    return table;
}

void print_judgement_tables(FILE *file, const struct comparison *comparison, table_printer *print)
{
    AUTO_TABLE struct table pools = pools_table(comparison);
    if (pools.rows.count > 0)
        print(file, &pools);
    AUTO_FREE struct texts shown = {0};
    FOR_EACH (judgement, comparison->judgements) {
        if (texts_contain(&shown, table_title(judgement)))
            continue;
        APPEND(shown, table_title(judgement));
        AUTO_TABLE struct table table = benchmark_table(comparison, judgement);
        print(file, &table);
    }
}

static const char *headline(const struct comparison *comparison)
{
    size_t cases = comparison->judgements.count, open = count_open_cases(comparison);
    if (has_regression(comparison))
        return "REGRESSION:";
    if (open == cases)
        return count_verdicts(comparison, VERDICT_MISSING) == cases ? "NOTHING COMPARED:"
                                                                    : "NOTHING DECIDED:";
    return open > 0 ? "No regression in the cases that were decided:" : "No regression:";
}

/* Groups and counted cases have their own. */
static const char *show_thresholds(const struct comparison *comparison)
{
    AUTO_FREE struct texts shown = {0};
    FOR_EACH (judgement, comparison->judgements)
        if (!isnan(judgement->threshold) && (judgement->group || is_counted(judgement->subject)))
            texts_include(&shown, show_threshold(judgement->threshold));
        else
            texts_include(&shown, show_threshold(comparison->threshold));
    if (shown.count > 1)
        return format_text("The thresholds are %s", say_list(&shown));
    return format_text("The threshold is %s",
                       shown.count == 1 ? shown.items[0] : show_threshold(comparison->threshold));
}

struct table comparison_summary(const struct comparison *comparison)
{
    struct table table = {.title = headline(comparison)};
    size_t slower_pools = 0;
    FOR_EACH (pool, comparison->pools)
        slower_pools += pool->verdict == VERDICT_SLOWER;
    if (slower_pools > 0 && count_verdicts(comparison, VERDICT_SLOWER) == 0)
        append_text(&table.title, " ", "%s slower; case by case,", say_count(slower_pools, "pool"));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        append_text(&table.title, verdict == 0 ? " " : ", ", "%zu %s",
                    count_verdicts(comparison, verdict), verdict_names[verdict]);
    if (comparison->sides)
        APPEND(table.notes, describe_sides(comparison->sides));

    const char *odds = format_text("The chance of a false alarm is %g%% for all the cases together",
                                   100 * comparison->level);
    table_add_note(&table, "Ratios are new over base. %s. %s%s.", show_thresholds(comparison), odds,
                   comparison->pools.count > 0 ? ", and as much for the pools" : "");
    if (count_verdicts(comparison, VERDICT_INCONCLUSIVE) > count_excused_cases(comparison))
        table_add_note(&table,
                       "An inconclusive case needs more forks, more time or a quieter machine.");
    if (count_excused_cases(comparison) > 0)
        table_add_note(
            &table, "An excused case is inconclusive, but passes --strict: at 95%% it is "
                    "no worse than the threshold, or than twice that while its pool is within it.");
    FOR_EACH_VALUE (note, comparison->notes)
        APPEND(table.notes, note);
    return table;
}

void print_markdown_opening(FILE *file, const struct table *summary,
                            const struct findings *findings)
{
    AUTO_TABLE struct table opening = {.title = summary->title};
    FOR_EACH (finding, *findings)
        APPEND(opening.notes, finding->text);
    FOR_EACH_VALUE (note, summary->notes)
        APPEND(opening.notes, note);
    table_print_markdown(file, &opening);
}

/* A pull request is read from the top, and a terminal from the bottom too. */
void print_comparison(FILE *file, const struct comparison *comparison,
                      enum comparison_format format)
{
    AUTO_FREE struct findings findings = comparison_findings(comparison);
    AUTO_TABLE struct table summary = comparison_summary(comparison);
    switch (format) {
    case COMPARISON_TEXT:
        print_findings(file, &findings);
        print_judgement_tables(file, comparison, table_print);
        table_print(file, &summary);
        break;
    case COMPARISON_MARKDOWN:
        print_markdown_opening(file, &summary, &findings);
        print_judgement_tables(file, comparison, table_print_markdown);
        break;
    case COMPARISON_JSON:
        comparison_write(file, comparison, NULL, &findings);
        break;
    }
}

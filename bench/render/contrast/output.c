#include "render/contrast/output.h"

#include "analysis/contrast.h"
#include "analysis/findings/differences.h"
#include "analysis/gate.h"
#include "render/case_table.h"
#include "render/terminal.h"
#include "results/comparison_file.h"

static const char *describe_pairing(const struct contrast *contrast)
{
    AUTO_FREE struct texts values = {0};
    FOR_EACH (group, contrast->groups)
        texts_include(&values, group->values[SIDE_NEW]);
    return format_text("The results differ in one parameter, %s, so their cases are paired across "
                       "it: %s against %s.",
                       option_name(contrast->parameter), join_texts(&values, ", "),
                       contrast->baseline);
}

struct findings contrast_opening(const struct contrast *contrast)
{
    struct findings opening = {0};
    if (contrast->is_inferred)
        APPEND(opening, {describe_pairing(contrast)});
    AUTO_FREE struct findings findings = contrast_findings(contrast);
    FOR_EACH_VALUE (finding, findings)
        APPEND(opening, finding);
    return opening;
}

static bool share_a_table(const struct contrast_group *a, const struct contrast_group *b)
{
    return a->benchmark == b->benchmark && a->metric == b->metric;
}

/* What the groups of one table have in common, and what tells their rows apart. */
struct outline {
    const struct contrast_group *first;
    struct params naming;
    bool has_several_values;
    bool has_several_bases;
    bool has_several_sources;
};

static struct outline outline_of(const struct contrast *contrast,
                                 const struct contrast_group *first)
{
    struct outline outline = {.first = first};
    FOR_EACH (group, contrast->groups) {
        if (!share_a_table(group, first))
            continue;
        outline.has_several_values |= !same_text(group->labels[SIDE_NEW], first->labels[SIDE_NEW]);
        outline.has_several_bases |= !same_text(group->labels[SIDE_BASE], first->labels[SIDE_BASE]);
        for (enum side side = 0; side < SIDES; side++)
            outline.has_several_sources |=
                !same_or_both_null(group->sources[side], first->sources[side]);
        struct params naming = naming_of_pairs(group);
        FOR_EACH (param, naming)
            set_param(&outline.naming, param->parameter, AUTO_VALUE);
    }
    return outline;
}

/* `subject` is NULL for the row of the mean. */
static void add_row(struct table *table, const struct outline *outline,
                    const struct contrast_group *group, const struct bench_case *subject)
{
    const char *const *sources = group->sources;
    table_add_row(table);
    table_set_cell(table, "experiment", group->experiment);
    if (outline->has_several_sources)
        table_set_cell(table, "result",
                       same_text(sources[SIDE_BASE], sources[SIDE_NEW])
                           ? sources[SIDE_NEW]
                           : format_text("%s over %s", sources[SIDE_NEW], sources[SIDE_BASE]));
    if (outline->has_several_values)
        table_set_cell(table, "of", group->labels[SIDE_NEW]);
    if (outline->has_several_bases)
        table_set_cell(table, "over", group->labels[SIDE_BASE]);
    const char *name = subject ? describe_case(subject, &outline->naming, NULL) : "geometric mean";
    table_set_cell(table, "case", *name ? name : NULL);
}

static void add_group(struct table *table, const struct outline *outline,
                      const struct contrast_group *group)
{
    FOR_EACH (pair, group->pairs) {
        add_row(table, outline, group, pair->subject);
        set_judgement_cells(table, pair);
    }
    if (group->pairs.count > 1) {
        add_row(table, outline, group, NULL);
        set_ratio_cells(table, group->mean);
        set_verdict_cell(table, group->verdict);
    }
}

static struct table benchmark_table(const struct contrast *contrast,
                                    const struct contrast_group *first)
{
    struct outline outline = outline_of(contrast, first);
    struct table table = {
        .title = format_text(
            "%s: %s, %s (new) over %s (base)", first->benchmark->name, first->metric->key,
            outline.has_several_values ? format_text("each --%s", option_name(contrast->parameter))
                                       : first->labels[SIDE_NEW],
            outline.has_several_bases ? contrast->baseline : first->labels[SIDE_BASE])};
    AUTO_FREE struct cases cases = {0};
    FOR_EACH (group, contrast->groups) {
        if (!share_a_table(group, first))
            continue;
        add_group(&table, &outline, group);
        FOR_EACH (pair, group->pairs)
            for (enum side side = 0; side < SIDES; side++)
                APPEND(cases, pair->cases[side]);
    }
    table_set_shared_parameters(&table, &cases);
    return table;
}

void print_contrast_tables(FILE *file, const struct contrast *contrast, table_printer *print)
{
    AUTO_FREE struct texts shown = {0};
    FOR_EACH (group, contrast->groups) {
        const char *key = format_text("%s %s", group->benchmark->name, group->metric->key);
        if (texts_contain(&shown, key))
            continue;
        APPEND(shown, key);
        AUTO_TABLE struct table table = benchmark_table(contrast, group);
        print(file, &table);
    }
}

struct table contrast_summary(const struct contrast *contrast)
{
    struct table table = {.title =
                              format_text("Pairs across %s:", option_name(contrast->parameter))};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        append_text(&table.title, verdict == 0 ? " " : ", ", "%zu %s",
                    count_pairs(contrast, verdict), verdict_names[verdict]);
    table_add_note(&table,
                   "The threshold is %g%%. Each interval holds at %g%% by itself, so among many a "
                   "few will miss.",
                   100 * contrast->threshold, 100 * (1 - contrast->level));
    if (count_pairs(contrast, VERDICT_INCONCLUSIVE) > 0)
        table_add_note(&table, "An inconclusive pair needs more forks or a quieter machine.");
    FOR_EACH_VALUE (note, contrast->notes)
        APPEND(table.notes, note);
    return table;
}

void print_contrast(FILE *file, const struct contrast *contrast, enum comparison_format format)
{
    AUTO_FREE struct findings findings = contrast_opening(contrast);
    AUTO_TABLE struct table summary = contrast_summary(contrast);
    switch (format) {
    case COMPARISON_TEXT:
        print_findings(file, &findings);
        print_contrast_tables(file, contrast, table_print);
        table_print(file, &summary);
        break;
    case COMPARISON_MARKDOWN:
        print_markdown_opening(file, &summary, &findings);
        print_contrast_tables(file, contrast, table_print_markdown);
        break;
    case COMPARISON_JSON:
        contrast_write(file, contrast, &findings);
        break;
    }
}

void print_comparison_and_contrast(FILE *file, const struct comparison *comparison,
                                   const struct contrast *contrast, enum comparison_format format)
{
    if (format == COMPARISON_JSON) {
        AUTO_FREE struct findings findings = contrast_opening(contrast);
        AUTO_FREE struct findings of_gate = comparison_findings(comparison);
        FOR_EACH_VALUE (finding, of_gate)
            APPEND(findings, finding);
        comparison_write(file, comparison, contrast, &findings);
        return;
    }
    /* A pull request's comment must lead with a regression. */
    bool is_gate_first = has_regression(comparison);
    if (is_gate_first)
        print_comparison(file, comparison, format);
    print_contrast(file, contrast, format);
    if (!is_gate_first &&
        count_verdicts(comparison, VERDICT_MISSING) < comparison->judgements.count)
        print_comparison(file, comparison, format);
}

#include "render/comparison_output.h"

#include "model/summary.h"
#include "render/case_table.h"

#include <stdlib.h>

struct name comparison_formats(size_t index)
{
    static const struct name names[] = {{"text", NULL}, {"markdown", NULL}, {"json", NULL}, {0}};
    return names[index];
}

static const json_t *either_case(const struct judgement *judgement)
{
    return judgement->base ? judgement->base : judgement->changed;
}

static size_t forks_of(const json_t *one_case, const char *metric)
{
    size_t count;
    free(fork_medians(one_case, metric, &count));
    return count;
}

static struct short_text show_ratio(double ratio)
{
    struct short_text shown = {"-"};
    if (!isnan(ratio))
        snprintf(shown.text, sizeof shown.text, ratio < 1000 ? "%.3f" : "1000+", ratio);
    return shown;
}

static void fill_row(json_t *row, const struct judgement *judgement)
{
    const char *metric = judgement->metric;
    enum unit unit = unit_of_key(metric);
    set_text(row, "base", show_quantity(typical_of(judgement->base, metric), unit).text);
    set_text(row, "new", show_quantity(typical_of(judgement->changed, metric), unit).text);
    set_text(row, "ratio", show_ratio(judgement->ratio.value).text);
    set_text(row, "interval", "-");
    if (!isnan(judgement->ratio.low))
        json_object_set_new(row, "interval",
                            json_sprintf("%s to %s", show_ratio(judgement->ratio.low).text,
                                         show_ratio(judgement->ratio.high).text));
    json_object_set_new(row, "forks",
                        json_sprintf("%zu/%zu", forks_of(judgement->base, metric),
                                     forks_of(judgement->changed, metric)));
    set_text(row, "verdict",
             judgement->verdict == VERDICT_SLOWER ? "SLOWER" : verdict_names[judgement->verdict]);

    double change;
    const char *phase = phase_that_moved(judgement, &change);

    char *why = NULL;
    if (judgement->reason)
        append_text(&why, "", "%s", judgement->reason);
    if (phase)
        append_text(&why, "", "%s %s%s", phase, change > 0 ? "+" : "",
                    show_quantity(change, UNIT_NS).text);
    if (fabs(judgement->drift - 1) > 0.05)
        append_text(&why, "; ", "the machine drifted by %+.0f%%", 100 * (judgement->drift - 1));
    set_text(row, "why", why);
    free(why);
}

/* The table of the benchmark that the judgement at `first` is the first of. */
static json_t *benchmark_table(const struct comparison *comparison, size_t first)
{
    const struct judgement *start = &comparison->judgements[first];
    const struct judgement *end = &comparison->judgements[comparison->count];
    const char *name = get_text(either_case(start), "benchmark");
    json_t *cases = json_array();
    for (const struct judgement *judgement = start; judgement < end; judgement++)
        if (same_text(get_text(either_case(judgement), "benchmark"), name))
            json_array_append(cases, (json_t *)either_case(judgement));

    char *title = format_text("%s: %s", name, start->metric);
    json_t *table = table_create(title), *varying = table_set_shared_parameters(table, cases);
    for (const struct judgement *judgement = start; judgement < end; judgement++)
        if (same_text(get_text(either_case(judgement), "benchmark"), name))
            fill_row(table_add_case_row(table, either_case(judgement), varying), judgement);
    json_decref(varying);
    json_decref(cases);
    free(title);
    return table;
}

static const char *headline(const struct comparison *comparison)
{
    size_t missing = count_verdicts(comparison, VERDICT_MISSING);
    size_t open = missing + count_verdicts(comparison, VERDICT_INCONCLUSIVE);
    if (count_verdicts(comparison, VERDICT_SLOWER) > 0)
        return "REGRESSION:";
    if (open == comparison->count)
        return missing == open ? "NOTHING COMPARED:" : "NOTHING DECIDED:";
    return open > 0 ? "No regression in the cases that were decided:" : "No regression:";
}

static json_t *summary_table(const struct comparison *comparison)
{
    char *title = format_text("%s", headline(comparison));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        append_text(&title, verdict == 0 ? " " : ", ", "%zu %s",
                    count_verdicts(comparison, verdict), verdict_names[verdict]);
    json_t *table = table_create(title);
    table_add_note(
        table,
        "Ratios are new over base. The threshold is %g%%, and all the intervals together "
        "hold at %g%%.",
        100 * comparison->gate.threshold, 100 * (1 - GATE_LEVEL));
    if (count_verdicts(comparison, VERDICT_INCONCLUSIVE) > 0)
        table_add_note(table,
                       "An inconclusive case needs more forks, more time or a quieter machine.");
    json_array_extend(json_object_get(table, "notes"), comparison->notes);
    free(title);
    return table;
}

static void print_and_release(FILE *file, json_t *table, bool as_markdown)
{
    (as_markdown ? table_print_markdown : table_print)(file, table);
    json_decref(table);
}

void print_comparison(FILE *file, const struct comparison *comparison, const char *format)
{
    if (same_text(format, "json")) {
        json_t *document = comparison_to_json(comparison);
        json_dumpf(document, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
        fputc('\n', file);
        json_decref(document);
        return;
    }
    /* A pull request is read from the top, and a terminal from the bottom. */
    bool as_markdown = same_text(format, "markdown");
    if (as_markdown)
        print_and_release(file, summary_table(comparison), true);
    json_t *shown = json_object();
    for (size_t i = 0; i < comparison->count; i++) {
        const char *name = get_text(either_case(&comparison->judgements[i]), "benchmark");
        if (!json_object_get(shown, name))
            print_and_release(file, benchmark_table(comparison, i), as_markdown);
        json_object_set(shown, name, json_true());
    }
    json_decref(shown);
    if (!as_markdown)
        print_and_release(file, summary_table(comparison), false);
}

json_t *comparison_to_json(const struct comparison *comparison)
{
    json_t *document =
        json_pack("{sf sf sb sO s[]}", "threshold", comparison->gate.threshold, "level", GATE_LEVEL,
                  "strict", comparison->gate.is_strict, "notes", comparison->notes, "cases");
    for (size_t i = 0; i < comparison->count; i++) {
        const struct judgement *judgement = &comparison->judgements[i];
        const json_t *one_case = either_case(judgement);
        double change;
        json_t *entry =
            json_pack("{sO sO ss ss ss? ss?}", "benchmark", json_object_get(one_case, "benchmark"),
                      "params", params_of(one_case), "metric", judgement->metric, "verdict",
                      verdict_names[judgement->verdict], "reason", judgement->reason, "phase",
                      phase_that_moved(judgement, &change));
        set_number(entry, "base", typical_of(judgement->base, judgement->metric));
        set_number(entry, "new", typical_of(judgement->changed, judgement->metric));
        set_number(entry, "ratio", judgement->ratio.value);
        set_number(entry, "drift", judgement->drift);
        set_number(entry, "low", judgement->ratio.low);
        set_number(entry, "high", judgement->ratio.high);
        set_count(entry, "base_forks", forks_of(judgement->base, judgement->metric));
        set_count(entry, "new_forks", forks_of(judgement->changed, judgement->metric));
        json_array_append_new(json_object_get(document, "cases"), entry);
    }
    return document;
}

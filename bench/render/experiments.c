#include "render/experiments.h"

#include "benchmarks/experiments/experiment.h"
#include "model/summary.h"
#include "render/table.h"

#include <stdlib.h>

static const char *text_of(const json_t *object, const char *key)
{
    return or_empty(get_text(object, key));
}

static struct estimate estimate_in(const json_t *finding, const char *key)
{
    return estimate_from_json(json_object_get(finding, key));
}

static char *show_threshold(const json_t *finding)
{
    bool is_least = !isnan(get_number(finding, "at_least"));
    return format_text("at %s %g", is_least ? "least" : "most",
                       get_number(finding, is_least ? "at_least" : "at_most"));
}

static char *name_finding(const json_t *finding)
{
    const char *name = text_of(finding, "case");
    return format_text(*name ? "%s (%s)" : "%s%s", text_of(finding, "what"), name);
}

static void set_owned(json_t *row, const char *heading, char *text)
{
    set_text(row, heading, text);
    free(text);
}

static void add_finding(json_t *row, const json_t *finding)
{
    static const char *const operands[] = {"over", "under"};
    struct estimate ratio = estimate_in(finding, "ratio");
    set_owned(row, "criterion", name_finding(finding));
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        double median = estimate_in(finding, operands[i]).median;
        char *text = format_text("%s", text_of(json_object_get(finding, operands[i]), "label"));
        if (!isnan(median))
            append_text(&text, ": ", "%s",
                        show_quantity(median, unit_named(text_of(finding, "unit"))).text);
        set_owned(row, i == 0 ? "this" : "over this", text);
    }
    set_owned(row, "ratio", isnan(ratio.median) ? NULL : format_text("%.3g", ratio.median));
    set_owned(row, "interval",
              isnan(ratio.low) ? NULL : format_text("%.3g to %.3g", ratio.low, ratio.high));
    set_owned(row, "must be", show_threshold(finding));
    set_text(row, "outcome", isnan(ratio.median) ? NULL : get_text(finding, "outcome"));
}

static json_t *experiment_table(const json_t *entry)
{
    char *title = format_text("%s: %s", text_of(entry, "name"), text_of(entry, "verdict"));
    json_t *table = table_create(title), *value;
    free(title);
    set_text(table, "subtitle", get_text(entry, "claim"));
    size_t i;
    json_array_foreach (json_object_get(entry, "measured"), i, value)
        add_finding(table_add_row(table), value);
    if (get_text(entry, "needs"))
        table_add_note(table, "Needs: %s.", get_text(entry, "needs"));
    if (get_text(entry, "reason"))
        table_add_note(table, "Undecided: %s.", get_text(entry, "reason"));
    table_add_note(table, "Source: %s.", text_of(entry, "source"));
    table_add_note(table, "Published: %s", text_of(entry, "published"));
    table_add_note(table, "Departure: %s", text_of(entry, "departure"));
    json_array_foreach (json_object_get(entry, "commands"), i, value)
        table_add_note(table, "$ %s", or_empty(json_string_value(value)));
    return table;
}

static json_t *verdict_table(const json_t *entries)
{
    json_t *table = table_create("Verdicts"), *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *row = table_add_row(table);
        set_text(row, "experiment", get_text(entry, "name"));
        set_text(row, "verdict", get_text(entry, "verdict"));
        set_text(row, "claim", get_text(entry, "claim"));
    }
    return table;
}

static void print_owned(FILE *file, json_t *table, void (*print)(FILE *, const json_t *))
{
    print(file, table);
    json_decref(table);
}

void print_experiments(FILE *file, const json_t *result, void (*print)(FILE *, const json_t *))
{
    const json_t *entries = json_object_get(result, "experiments");
    for (size_t i = 0; i < json_array_size(entries); i++)
        print_owned(file, experiment_table(json_array_get(entries, i)), print);
    if (json_array_size(entries) > 1)
        print_owned(file, verdict_table(entries), print);
}

static struct axis axis_for(enum unit unit, double largest)
{
    if (unit == UNIT_NS)
        return largest < 1e6 ? (struct axis){" (µs)", .unit = 1e3}
                             : (struct axis){" (ms)", .unit = 1e6};
    return unit == UNIT_FRACTION ? (struct axis){" (%)", .unit = 0.01}
                                 : (struct axis){"", .unit = 1};
}

/* A panel of two bars, with the height that the first has to pass or stay under. */
static void plot_finding(struct chart *chart, const json_t *finding)
{
    static const char *const operands[] = {"over", "under"};
    double under = estimate_in(finding, "under").median;
    struct axis axis = axis_for(unit_named(text_of(finding, "unit")),
                                fmax(estimate_in(finding, "over").median, under));
    char *title = name_finding(finding);
    append_text(&title, ": ", "%.3g, %s", estimate_in(finding, "ratio").median,
                text_of(finding, "outcome"));
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        struct estimate bar = estimate_in(finding, operands[i]);
        const char *label = text_of(json_object_get(finding, operands[i]), "label");
        chart_add(
            chart, (struct position){title, "the median fork, with its interval", NULL, label, NAN},
            (struct point){bar.median / axis.unit, bar.low / axis.unit, bar.high / axis.unit});
    }
    char *quantity = format_text("%s%s", text_of(finding, "quantity"), axis.label);
    double ratio = fmax(get_number(finding, "at_least"), get_number(finding, "at_most")) *
                   get_number(finding, "divisor");
    chart_label_y(chart, title, quantity);
    chart_set_limit(chart, title, isnan(get_number(finding, "at_least")) ? "at most" : "at least",
                    ratio * under / axis.unit);
    free(quantity);
    free(title);
}

static void write_figure(struct gallery *gallery, const json_t *entry, const char *name,
                         const char *title)
{
    struct chart chart = chart_create();
    const json_t *findings = json_object_get(entry, "measured");
    for (size_t i = 0; i < json_array_size(findings); i++)
        plot_finding(&chart, json_array_get(findings, i));
    struct figure figure = {
        .name = name,
        .title = title,
        .caption = "The line across each first bar is the threshold times the second bar. The "
                   "verdict rests on the ratios of forks that ran in the same round, which vary "
                   "less than the bars.",
        .kind = CHART_BARS,
        .columns = 2,
    };
    gallery_add(gallery, &figure, &chart);
    chart_release(&chart);
}

/* A result's text must not become a file's name, so only a name that we know is used. */
static char *figure_name(const json_t *entry, size_t index, size_t number)
{
    const struct experiment *known = experiment_named(get_text(entry, "name"));
    char *name = known ? format_text("%s", known->name) : format_text("experiment-%zu", index + 1);
    if (number > 0)
        append_text(&name, "-", "of-%zu", number + 1);
    return name;
}

void write_experiments(struct gallery *gallery, const json_t *result, size_t number)
{
    FILE *page = gallery->page;
    json_t *entries = json_object_get(result, "experiments"), *entry;
    if (json_array_size(entries) == 0)
        return;
    fputs("<h2>Published claims, in ", page);
    print_html_text(page, text_of(result, "source"));
    fputs("</h2>\n", page);
    print_owned(page, verdict_table(entries), table_print_html);
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *table = experiment_table(entry);
        char *name = figure_name(entry, i, number);
        fprintf(page, "<h3 id=%s>", name);
        print_html_text(page, get_text(table, "title"));
        fputs("</h3>\n", page);
        table_print_html(page, table);
        write_figure(gallery, entry, name, get_text(table, "title"));
        json_decref(table);
        free(name);
    }
}

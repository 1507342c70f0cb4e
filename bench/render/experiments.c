#include "render/experiments.h"

#include "render/page/frame.h"

/* A stored outcome may lack any of its texts, hence or_empty() throughout. */

static const char *criterion_name(const struct criterion_outcome *measured)
{
    const char *what = or_empty(measured->what), *name = or_empty(measured->case_name);
    return *name ? format_text("%s (%s)", what, name) : what;
}

static const char *bound_name(const struct criterion_outcome *measured)
{
    return isnan(measured->at_least) ? "at most" : "at least";
}

/* fmax() picks the one that is not NaN. */
static double bound_of(const struct criterion_outcome *measured)
{
    return fmax(measured->at_least, measured->at_most);
}

static const char *show_operand(const struct labelled_estimate *operand, enum unit unit)
{
    const char *text = or_empty(operand->label);
    if (!isnan(operand->estimate.value))
        append_text(&text, ": ", "%s", show_quantity(operand->estimate.value, unit));
    return text;
}

static void add_criterion_row(struct table *table, const struct criterion_outcome *measured)
{
    struct estimate ratio = measured->ratio;
    table_add_row(table);
    table_set_cell(table, "criterion", criterion_name(measured));
    table_set_cell(table, "this", show_operand(&measured->over, measured->unit));
    table_set_cell(table, "over this", show_operand(&measured->under, measured->unit));
    table_set_cell(table, "ratio", isnan(ratio.value) ? NULL : format_text("%.3g", ratio.value));
    table_set_cell(table, "interval",
                   isnan(ratio.low) ? NULL : format_text("%.3g to %.3g", ratio.low, ratio.high));
    table_set_cell(table, "must be",
                   format_text("%s %g", bound_name(measured), bound_of(measured)));
    table_set_cell(table, "outcome", isnan(ratio.value) ? NULL : measured->outcome);
}

static const char *show_verdict(const struct experiment_outcome *experiment)
{
    return format_text("%s%s", or_empty(experiment->verdict),
                       experiment->recipe_changes.count > 0 ? " (recipe changed)" : "");
}

static struct table experiment_table(const struct experiment_outcome *experiment)
{
    struct table table = {
        .title = format_text("%s: %s", or_empty(experiment->name), show_verdict(experiment)),
        .subtitle = experiment->claim,
    };
    FOR_EACH (measured, experiment->measured)
        add_criterion_row(&table, measured);
    if (experiment->recipe_changes.count > 0)
        table_add_note(&table, "Departs from the recipe: %s.",
                       join_texts(&experiment->recipe_changes, "; "));
    if (experiment->needs)
        table_add_note(&table, "Needs: %s.", experiment->needs);
    if (experiment->reason)
        table_add_note(&table, "Undecided: %s.", experiment->reason);
    table_add_note(&table, "Source: %s.", or_empty(experiment->source));
    FOR_EACH (citation, experiment->citations)
        table_add_note(&table, "%s. %s", or_empty(citation->title), or_empty(citation->link));
    table_add_note(&table, "Published: %s", or_empty(experiment->published));
    table_add_note(&table, "Our test: %s", or_empty(experiment->departure));
    FOR_EACH_VALUE (command, experiment->commands)
        table_add_note(&table, "$ %s", command);
    return table;
}

static void print_verdicts(FILE *file, const struct result *result, table_printer *print)
{
    AUTO_TABLE struct table table = {.title = "Verdicts"};
    FOR_EACH (experiment, result->experiments) {
        table_add_row(&table);
        table_set_cell(&table, "experiment", experiment->name);
        table_set_cell(&table, "verdict", show_verdict(experiment));
        table_set_cell(&table, "claim", experiment->claim);
    }
    print(file, &table);
}

void print_experiments(FILE *file, const struct result *result, table_printer *print)
{
    if (result->experiments.count > 1)
        print_verdicts(file, result, print);
    FOR_EACH (experiment, result->experiments) {
        AUTO_TABLE struct table table = experiment_table(experiment);
        print(file, &table);
    }
}

/* Its label is the ending of one. */
static struct axis axis_for(enum unit unit, double largest)
{
    if (unit == UNIT_NS)
        return largest < 1e6 ? (struct axis){" (µs)", .unit = 1e3}
                             : (struct axis){" (ms)", .unit = 1e6};
    return unit == UNIT_FRACTION ? (struct axis){" (%)", .unit = 0.01}
                                 : (struct axis){"", .unit = 1};
}

static void add_bar(struct chart *chart, const char *panel, const struct labelled_estimate *operand,
                    double unit)
{
    struct position position = {panel, "the median fork, with its interval", NULL,
                                or_empty(operand->label), NAN};
    struct estimate bar = operand->estimate;
    chart_add(chart, position,
              (struct estimate){bar.value / unit, bar.low / unit, bar.high / unit, bar.coverage});
}

/* A panel of two bars, with the height that the first has to pass or stay under. */
static void plot_criterion(struct chart *chart, const struct criterion_outcome *measured)
{
    double under = measured->under.estimate.value;
    struct axis axis = axis_for(measured->unit, fmax(measured->over.estimate.value, under));
    const char *panel = criterion_name(measured);
    append_text(&panel, ": ", "%.3g, %s", measured->ratio.value, or_empty(measured->outcome));
    add_bar(chart, panel, &measured->over, axis.unit);
    add_bar(chart, panel, &measured->under, axis.unit);
    chart_label_y(chart, panel, format_text("%s%s", or_empty(measured->quantity), axis.label));
    chart_set_limit(chart, panel, bound_name(measured),
                    bound_of(measured) * measured->divisor * under / axis.unit);
}

static void write_figure(struct gallery *gallery, const struct experiment_outcome *experiment,
                         const char *name, const char *title)
{
    AUTO_CHART struct chart chart = {0};
    FOR_EACH (measured, experiment->measured)
        plot_criterion(&chart, measured);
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
}

/* Safe as a file's name, as gnuplot's argument and as an HTML id. */
static bool is_safe_name(const char *name)
{
    enum { LONGEST = 64 };
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    return length > 0 && length <= LONGEST && name[length] == '\0' && name[0] != '-';
}

static const char *figure_name(const char *stored, size_t index, size_t number)
{
    const char *name = is_safe_name(stored) ? stored : format_text("experiment-%zu", index + 1);
    return number > 0 ? format_text("%s-of-%zu", name, number + 1) : name;
}

void write_experiments(struct gallery *gallery, const struct result *result, size_t number)
{
    FILE *page = gallery->page;
    if (result->experiments.count == 0)
        return;
    write_heading(page, format_text("claims-%zu", number + 1),
                  format_text("Published claims, in %s", or_empty(result->source)));
    print_verdicts(page, result, table_print_html);
    for (size_t i = 0; i < result->experiments.count; i++) {
        const struct experiment_outcome *experiment = &result->experiments.items[i];
        AUTO_TABLE struct table table = experiment_table(experiment);
        const char *name = figure_name(or_empty(experiment->name), i, number);
        fprintf(page, "<h3 id=%s>", name);
        print_html_text(page, table.title);
        fputs("</h3>\n", page);
        table_print_html(page, &table);
        write_figure(gallery, experiment, name, table.title);
    }
}

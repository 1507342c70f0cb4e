#include "render/figures/gnuplot_panel.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Okabe and Ito's colour-blind-safe set, continued from Paul Tol's muted one. */
static const char *const colours[] = {"#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9",
                                      "#D55E00", "#F0E442", "#999999", "#332288", "#882255",
                                      "#999933", "#44AA99", "#000000"};
static const int markers[] = {7, 5, 9, 13, 11, 15}; /* filled; one less is the same, open */

enum { MAX_LABELLED_TICKS = 12, MAX_MARKED_POINTS = 24 };

static void write_string(FILE *file, const char *text, bool is_format)
{
    fputc('\'', file);
    for (; *text; text++) {
        /* gnuplot's passes over a line disagree on these two inside single quotes. */
        if (*text == '\'' || *text == '\\')
            fputs(*text == '\'' ? "'.\"'\".'" : "'.\"\\\\\".'", file);
        else if (is_format && *text == '%')
            fputs("%%", file);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
    fputc('\'', file);
}

void write_quoted(FILE *file, const char *text)
{
    write_string(file, text, false);
}

static void write_setting(FILE *file, const char *setting, const char *text, const char *options)
{
    fprintf(file, "set %s ", setting);
    write_quoted(file, or_empty(text));
    fprintf(file, "%s\n", options);
}

static double in_units(const struct axis *axis, double value)
{
    return axis->unit > 0 ? value / axis->unit : value;
}

/* Segments lie along x; all other values are heights. */
static double number_in(const struct figure *figure, const json_t *row, size_t column)
{
    double value = number_or_nan(json_array_get(row, column));
    if (figure->kind == CHART_SEGMENTS)
        return column == ROW_X ? value : in_units(&figure->x, value);
    return in_units(column == ROW_X ? &figure->x : &figure->y, value);
}

struct bounds {
    double min;
    double max;
};

static struct bounds bounds_of(const struct figure *figure, const json_t *panel,
                               size_t first_column, size_t last_column, bool positive_only)
{
    struct bounds bounds = {INFINITY, -INFINITY};
    const char *name;
    json_t *rows, *row;
    size_t i;
    json_object_foreach (json_object_get(panel, "series"), name, rows) {
        json_array_foreach (rows, i, row) {
            for (size_t column = first_column; column <= last_column; column++) {
                double value = number_in(figure, row, column);
                if (!isnan(value) && (value > 0 || !positive_only))
                    bounds = (struct bounds){fmin(bounds.min, value), fmax(bounds.max, value)};
            }
        }
    }
    return bounds.min <= bounds.max ? bounds : (struct bounds){1, 1};
}

static void write_named_ticks(FILE *file, char axis, const json_t *ticks)
{
    const char *label, *separator = "";
    json_t *position;
    fprintf(file, "set %ctics (", axis);
    json_object_foreach ((json_t *)ticks, label, position) {
        fputs(separator, file);
        write_string(file, label, true); /* gnuplot takes a tick's label for a format */
        fprintf(file, " %.9g", json_number_value(position));
        separator = ", ";
    }
    fputs(")\n", file);
}

/* As labels, because gnuplot cuts a tick's text off at 49 bytes. */
static void write_row_names(FILE *file, const json_t *rows)
{
    size_t index = 0, stride = divide_up(json_object_size(rows), MAX_LABELLED_ROWS);
    const char *name;
    json_t *position;
    fputs("unset ytics\n", file);
    json_object_foreach ((json_t *)rows, name, position) {
        if (index++ % stride != 0)
            continue;
        fputs("set label ", file);
        write_quoted(file, name);
        fprintf(file, " at graph 0, first %g right offset -0.7,0\n", json_number_value(position));
    }
}

/* Decades, with 2 and 5 between them where there is room. */
static void write_log_ticks(FILE *file, char axis, struct bounds bounds)
{
    static const double steps[] = {1, 2, 5};
    size_t per_decade = bounds.max / bounds.min < 150 ? COUNT_OF(steps) : 1;
    const char *separator = "";
    fprintf(file, "set %ctics (", axis);
    for (int power = (int)floor(log10(bounds.min)); power <= (int)ceil(log10(bounds.max));
         power++) {
        for (size_t i = 0; i < per_decade; i++, separator = ", ")
            fprintf(file, "%s%g", separator, steps[i] * pow(10, power));
    }
    fputs(")\n", file);
}

static void write_axis(FILE *file, char name, const struct axis *axis, struct bounds bounds,
                       const json_t *ticks, bool from_zero)
{
    double span = bounds.max > bounds.min ? bounds.max - bounds.min : fmax(fabs(bounds.max), 1);
    if (axis->scale == SCALE_LOG || axis->scale == SCALE_DOUBLING) {
        double slack = axis->scale == SCALE_LOG ? 1.6 : pow(bounds.max / bounds.min, 0.06) + 0.01;
        bounds = (struct bounds){bounds.min / slack, bounds.max * slack};
        fprintf(file, "set logscale %c\n", name);
        write_log_ticks(file, name, bounds);
    } else if (axis->scale == SCALE_SIGNED_PERCENT) {
        bounds = (struct bounds){fmin(1.3 * bounds.min, -0.15), fmax(1.5 * bounds.max, 0.15)};
        fprintf(file,
                "set nonlinear y via asinh(5 * y) inverse sinh(y) / 5\n"
                "set ytics ('-100%%%%' -1, '-50%%%%' -0.5, '-20%%%%' -0.2, '0' 0, '+20%%%%' 0.2, "
                "'+50%%%%' 0.5, '+100%%%%' 1, '+300%%%%' 3, '+1000%%%%' 10, '+3000%%%%' 30, "
                "'+10000%%%%' 100%s)\n",
                bounds.max < 1 ? ", '-10%%' -0.1, '+10%%' 0.1" : "");
    } else {
        bounds.min = from_zero ? fmin(bounds.min, 0) : bounds.min - 0.03 * span;
        bounds.max += from_zero ? 0.08 * (bounds.max > 0 ? bounds.max : 1) : 0.03 * span;
        fprintf(file, "set %ctics autofreq\n", name);
    }
    fprintf(file, "set %crange [%.9g:%.9g]\n", name, bounds.min, bounds.max);
    if (json_object_size(ticks) > 0 && json_object_size(ticks) <= MAX_LABELLED_TICKS)
        write_named_ticks(file, name, ticks);
}

static void write_axes(FILE *file, const struct figure *figure, const json_t *panel)
{
    const json_t *ticks = json_object_get(panel, "ticks");
    double last = (double)json_object_size(ticks) - 1;
    struct bounds x = bounds_of(figure, panel, ROW_X, ROW_X, figure->x.scale != SCALE_LINEAR);
    struct bounds y = bounds_of(figure, panel, ROW_VALUE, ROW_HIGH, figure->y.scale == SCALE_LOG);
    if (figure->kind == CHART_SCATTER)
        x = y = (struct bounds){fmin(x.min, y.min), fmax(x.max, y.max)};
    if (figure->guide == GUIDE_ONE)
        y = (struct bounds){fmin(y.min, 1), fmax(y.max, 1)};

    y.max = fmax(y.max, get_number(panel, "limit"));

    if (figure->kind == CHART_SEGMENTS) {
        write_axis(file, 'x', &figure->x, y, NULL, true);
        fprintf(file, "set yrange [%g:-0.7]\n", last + 0.7);
        write_row_names(file, ticks);
    } else if (figure->kind == CHART_BARS) {
        write_axis(file, 'y', &figure->y, y, NULL, true);
        fprintf(file, "set xrange [-0.6:%g]\n", last + 0.6);
        write_named_ticks(file, 'x', ticks);
    } else {
        write_axis(file, 'x', &figure->x, x, ticks, false);
        write_axis(file, 'y', &figure->y, y, NULL, true);
    }
    write_setting(file, "xlabel", figure->x.label, " offset 0,0.3");
    write_setting(file, "ylabel", figure->y.label ? figure->y.label : get_text(panel, "y_label"),
                  "");
    fprintf(file, "set grid %ctics back linetype 1 linecolor rgb '#E4E4E4'\n",
            figure->kind == CHART_SEGMENTS ? 'x' : 'y');
}

static void write_marks(FILE *file, const json_t *marks)
{
    const char *label;
    json_t *position;
    json_object_foreach ((json_t *)marks, label, position) {
        double x = json_number_value(position);
        fprintf(
            file,
            "set arrow from %g, graph 0 to %g, graph 1 nohead dashtype 3 linecolor rgb '#555555'\n"
            "set label ",
            x, x);
        write_quoted(file, label);
        fprintf(file, " at %g, graph 0.02 rotate by 90 offset -0.7,0 font ',8' front\n", x);
    }
}

static void write_limit(FILE *file, const json_t *panel)
{
    double y = get_number(panel, "limit");
    if (isnan(y))
        return;
    fprintf(file,
            "set arrow from -0.5, %g to 0.5, %g nohead dashtype 2 linewidth 1.5 front\nset label ",
            y, y);
    write_quoted(file, or_empty(get_text(panel, "limit_label")));
    fprintf(file, " at -0.35, %g offset 0,0.6 front\n", y);
}

static size_t place_in_legend(const struct chart *chart, const char *name)
{
    size_t place = 0;
    const char *other;
    json_t *style;
    json_object_foreach (chart->legend, other, style) {
        if (same_text(other, name))
            break;
        place++;
    }
    return place;
}

static void write_style(FILE *file, const struct figure *figure, const struct chart *chart,
                        const char *name, bool has_markers)
{
    const json_t *style = json_object_get(chart->legend, name);
    size_t colour = get_count(style, "colour"), variant = get_count(style, "variant");
    int marker = markers[colour % COUNT_OF(markers)] - (int)(variant % 2);
    if (figure->kind == CHART_BARS) /* a bar has no dashes to tell variants apart by */
        colour = place_in_legend(chart, name);
    if (figure->kind == CHART_BARS || figure->kind == CHART_SEGMENTS)
        fputs(" with boxxyerror", file);
    else if (figure->kind == CHART_SCATTER)
        fprintf(file, " with points pointtype %d pointsize 0.6", marker - 1);
    else
        fprintf(file, " with linespoints linewidth 1.6 dashtype %zu pointtype %d pointsize 0.6",
                variant % 5 + 1, has_markers ? marker : -1);
    fprintf(file, " linecolor rgb '%s'", colours[colour % COUNT_OF(colours)]);
}

static int by_x(const void *left, const void *right)
{
    double a = json_number_value(json_array_get(*(json_t *const *)left, ROW_X));
    double b = json_number_value(json_array_get(*(json_t *const *)right, ROW_X));
    return (a > b) - (a < b);
}

/* Only numbers, inline: a data file's name could be a command. */
static void write_data(FILE *file, const struct figure *figure, size_t block, const json_t *rows)
{
    size_t count = json_array_size(rows);
    json_t **sorted = allocate(count, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_array_get(rows, i);
    qsort(sorted, count, sizeof(json_t *), by_x);
    fprintf(file, "$series%zu << END\n", block);
    for (size_t i = 0; i < count; i++) {
        for (size_t column = ROW_X; column <= ROW_HIGH; column++) {
            double value = number_in(figure, sorted[i], column);
            if (isnan(value))
                fputc('?', file);
            else
                fprintf(file, "%.7g", value);
            fputc(column == ROW_HIGH ? '\n' : ' ', file);
        }
    }
    fputs("END\n", file);
    free(sorted);
}

static bool has_intervals(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_number(json_array_get(json_array_get(rows, i), ROW_LOW)))
            return true;
    return false;
}

static void write_series(FILE *file, const struct figure *figure, const struct chart *chart,
                         size_t block, const char *name, const json_t *rows)
{
    double width = 0.8 / (double)json_object_size(chart->legend), shift = 0;
    fprintf(file, ", \\\n    $series%zu using ", block);
    if (figure->kind == CHART_BARS) {
        shift = ((double)place_in_legend(chart, name) + 0.5) * width - 0.4;
        fprintf(file, "1:2:($1%+.4f):($1%+.4f):(0):2", shift - 0.46 * width, shift + 0.46 * width);
    } else {
        fputs(figure->kind == CHART_SEGMENTS ? "3:1:3:4:($1-0.38):($1+0.38)" : "1:2", file);
    }
    write_style(file, figure, chart, name, json_array_size(rows) <= MAX_MARKED_POINTS);

    if (figure->kind == CHART_SEGMENTS || !has_intervals(rows))
        return;
    size_t colour = get_count(json_object_get(chart->legend, name), "colour") % COUNT_OF(colours);
    fprintf(file,
            ", \\\n    $series%zu using ($1%+.4f):2:3:4 with yerrorbars pointtype -1 "
            "linecolor rgb '%s'",
            block, shift, figure->kind == CHART_BARS ? "#222222" : colours[colour]);
}

void write_panel(FILE *file, const struct figure *figure, const struct chart *chart,
                 const char *title, const json_t *panel)
{
    static const char *const guides[] = {
        [GUIDE_NONE] = "NaN", [GUIDE_ZERO] = "0", [GUIDE_ONE] = "1", [GUIDE_IDEAL] = "x"};
    json_t *series = json_object_get(panel, "series"), *rows;
    const char *name;
    size_t block = 0;
    json_object_foreach (series, name, rows)
        write_data(file, figure, block++, rows);
    write_setting(file, "title", title, " offset 0,-0.6");
    write_axes(file, figure, panel);
    write_marks(file, json_object_get(panel, "marks"));
    write_limit(file, panel);

    fprintf(file, "plot %s with lines dashtype 2 linecolor rgb '#888888'", guides[figure->guide]);
    block = 0;
    json_object_foreach (series, name, rows)
        write_series(file, figure, chart, block++, name, rows);
    fputs("\nunset label; unset arrow; unset logscale; unset nonlinear y\n", file);
}

void write_legend(FILE *file, const struct figure *figure, const struct chart *chart)
{
    fputs("unset title; unset xlabel; unset ylabel; unset tics; unset grid; unset border\n"
          "set key center top horizontal Left reverse samplen 2.5 width 1\n"
          "plot [0:1][0:1] 2 notitle",
          file);
    const char *name;
    json_t *style;
    json_object_foreach (chart->legend, name, style) {
        fputs(", \\\n    keyentry", file);
        write_style(file, figure, chart, name, figure->across != NULL);
        fputs(" title ", file);
        write_quoted(file, name);
    }
    fputc('\n', file);
}

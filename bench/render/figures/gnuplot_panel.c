#include "render/figures/gnuplot_panel.h"

#include <ctype.h>

/* Okabe and Ito's colour-blind-safe set, continued from Paul Tol's muted one. */
static const char *const colours[] = {"#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9",
                                      "#D55E00", "#F0E442", "#999999", "#332288", "#882255",
                                      "#999933", "#44AA99", "#000000"};
static const int markers[] = {7, 5, 9, 13, 11, 15}; /* filled; one less is the same, open */

static void write_string(FILE *file, const char *text, bool is_format)
{
    fputc('\'', file);
    for (; *text; text++) {
        /* gnuplot misreads these two inside single quotes, so they go in double quotes. */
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

/* The point in the units of the axes. A segment's `x` is its row, and its values lie along x. */
static struct point scaled(const struct figure *figure, const struct point *point)
{
    bool is_segment = figure->kind == CHART_SEGMENTS;
    const struct axis *values = is_segment ? &figure->x : &figure->y;
    return (struct point){is_segment ? point->x : in_units(&figure->x, point->x),
                          in_units(values, point->y), in_units(values, point->low),
                          in_units(values, point->high), point->coverage};
}

static void widen(struct bounds *bounds, double value, bool positive_only)
{
    if (value > 0 || !positive_only)
        *bounds = (struct bounds){fmin(bounds->min, value), fmax(bounds->max, value)};
}

/* Times the highest value. One interval from two forks could otherwise flatten every panel. */
enum { MAX_INTERVAL_REACH = 3 };

/* Returns its highest value, intervals aside. */
static double widen_to_panel(const struct figure *figure, const struct panel *panel,
                             struct bounds *x, struct bounds *y)
{
    double highest = panel->limit;
    FOR_EACH (series, panel->series) {
        FOR_EACH (stored, *series) {
            struct point point = scaled(figure, stored);
            highest = fmax(highest, point.y);
            widen(x, point.x, figure->x.scale != SCALE_LINEAR);
            widen(y, point.y, figure->y.scale == SCALE_LOG);
            widen(y, point.low, figure->y.scale == SCALE_LOG);
            widen(y, point.high, figure->y.scale == SCALE_LOG);
        }
    }
    y->max = fmax(y->max, panel->limit);
    return highest;
}

bool share_axes(const struct figure *figure, const struct panel *a, const struct panel *b)
{
    return a == b || (!figure->has_separate_axes && same_or_both_null(a->y_label, b->y_label));
}

/* Of the panels that share this one's axes. Both ends are 1 where no point can be shown. */
static void find_bounds(const struct figure *figure, const struct chart *chart,
                        const struct panel *panel, struct bounds *x, struct bounds *y)
{
    *x = *y = (struct bounds){NAN, NAN};
    double highest = NAN;
    FOR_EACH (other, chart->panels)
        if (share_axes(figure, panel, other))
            highest = fmax(highest, widen_to_panel(figure, other, x, y));
    if (figure->kind != CHART_SEGMENTS && figure->y.scale == SCALE_LINEAR && highest > 0)
        y->max = fmin(y->max, MAX_INTERVAL_REACH * highest);
    if (isnan(x->min))
        *x = (struct bounds){1, 1};
    if (isnan(y->min))
        *y = (struct bounds){1, 1};
}

void write_named_ticks(FILE *file, char axis, const struct ticks *ticks)
{
    fprintf(file, "set %ctics (", axis);
    FOR_EACH (tick, *ticks) {
        fputs(tick == ticks->items ? "" : ", ", file);
        write_string(file, tick->label, true); /* gnuplot takes a tick's label for a format */
        fprintf(file, " %.9g", tick->x);
    }
    fputs(")\n", file);
}

/* As labels, because gnuplot cuts a tick's text off at 49 bytes. */
static void write_row_names(FILE *file, const struct ticks *rows)
{
    fputs("unset ytics\n", file);
    for (size_t i = 0; i < rows->count; i += divide_up(rows->count, MAX_LABELLED_ROWS)) {
        fputs("set label ", file);
        write_quoted(file, rows->items[i].label);
        fprintf(file, " at graph 0, first %g right offset -0.7,0\n", rows->items[i].x);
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

/* The data's bounds, with room to spare. */
static struct bounds padded(const struct axis *axis, struct bounds bounds, bool from_zero)
{
    double span = bounds.max > bounds.min ? bounds.max - bounds.min : fmax(fabs(bounds.max), 1);
    if (is_logarithmic(axis)) {
        double slack = axis->scale == SCALE_LOG ? 1.6 : pow(bounds.max / bounds.min, 0.06) + 0.01;
        return (struct bounds){bounds.min / slack, bounds.max * slack};
    }
    if (axis->scale == SCALE_SIGNED_PERCENT)
        return (struct bounds){fmin(1.3 * bounds.min, -0.15), fmax(1.5 * bounds.max, 0.15)};
    if (from_zero)
        return (struct bounds){fmin(bounds.min, 0),
                               bounds.max + 0.08 * (bounds.max > 0 ? bounds.max : 1)};
    return (struct bounds){bounds.min - 0.03 * span, bounds.max + 0.03 * span};
}

struct ranges panel_ranges(const struct figure *figure, const struct chart *chart,
                           const struct panel *panel)
{
    double last = (double)panel->ticks.count - 1;
    struct bounds x, y;
    find_bounds(figure, chart, panel, &x, &y);
    if (figure->kind == CHART_SCATTER)
        x = y = (struct bounds){fmin(x.min, y.min), fmax(x.max, y.max)};
    if (figure->guide == GUIDE_ONE)
        widen(&y, 1, false);

    if (figure->kind == CHART_BARS)
        return (struct ranges){{-0.6, last + 0.6}, padded(&figure->y, y, true)};
    if (figure->kind != CHART_SEGMENTS)
        return (struct ranges){padded(&figure->x, x, false), padded(&figure->y, y, true)};
    FOR_EACH (other, chart->panels) /* rows are as high in every panel */
        last = fmax(last, (double)min_size(other->ticks.count, MAX_LABELLED_ROWS) - 1);
    return (struct ranges){padded(&figure->x, y, true), {last + 0.7, -0.7}};
}

void write_scale(FILE *file, char name, const struct axis *axis, struct bounds range)
{
    if (is_logarithmic(axis))
        fprintf(file, "set logscale %c\n", name);
    else if (axis->scale == SCALE_SIGNED_PERCENT)
        fputs("set nonlinear y via asinh(5 * y) inverse sinh(y) / 5\n", file);
    fprintf(file, "set %crange [%.9g:%.9g]\n", name, range.min, range.max);
}

static void write_axis(FILE *file, char name, const struct axis *axis, struct bounds range)
{
    write_scale(file, name, axis, range);
    if (is_logarithmic(axis))
        write_log_ticks(file, name, range);
    else if (axis->scale == SCALE_SIGNED_PERCENT)
        fprintf(file,
                "set ytics ('-100%%%%' -1, '-50%%%%' -0.5, '-20%%%%' -0.2, '0' 0, '+20%%%%' 0.2, "
                "'+50%%%%' 0.5, '+100%%%%' 1, '+300%%%%' 3, '+1000%%%%' 10, '+3000%%%%' 30, "
                "'+10000%%%%' 100%s)\n",
                range.max < 1 ? ", '-10%%' -0.1, '+10%%' 0.1" : "");
    else
        fprintf(file, "set %ctics autofreq\n", name);
}

static void write_axes(FILE *file, const struct figure *figure, const struct chart *chart,
                       const struct panel *panel)
{
    const struct ticks *ticks = &panel->ticks;
    struct ranges ranges = panel_ranges(figure, chart, panel);
    write_axis(file, 'x', &figure->x, ranges.x);
    write_axis(file, 'y', &figure->y, ranges.y);
    if (figure->kind == CHART_SEGMENTS)
        write_row_names(file, ticks);
    else if (figure->kind == CHART_BARS || (ticks->count > 0 && ticks->count <= MAX_LABELLED_TICKS))
        write_named_ticks(file, 'x', ticks);
    write_setting(file, "xlabel", figure->x.label, " offset 0,0.3");
    write_setting(file, "ylabel", figure->y.label ? figure->y.label : panel->y_label, "");
    fprintf(file, "set grid %ctics back linetype 1 linecolor rgb '#E4E4E4'\n",
            figure->kind == CHART_SEGMENTS ? 'x' : 'y');
}

void write_marks(FILE *file, const struct ticks *marks, int font_size)
{
    FOR_EACH (mark, *marks) {
        double x = mark->x;
        fprintf(
            file,
            "set arrow from %g, graph 0 to %g, graph 1 nohead dashtype 3 linecolor rgb '#555555'\n"
            "set label ",
            x, x);
        write_quoted(file, mark->label);
        fprintf(file, " at %g, graph 0.02 rotate by 90 offset -0.7,0 font ',%d' front\n", x,
                font_size);
    }
}

void write_limit(FILE *file, const struct panel *panel)
{
    double y = panel->limit;
    if (isnan(y))
        return;
    fprintf(file,
            "set arrow from -0.5, %g to 0.5, %g nohead dashtype 2 linewidth 1.5 front\nset label ",
            y, y);
    write_quoted(file, panel->limit_label);
    fprintf(file, " at -0.35, %g offset 0,0.6 front\n", y);
}

static void write_style(FILE *file, const struct figure *figure, const struct chart *chart,
                        size_t legend_index, bool has_markers)
{
    size_t colour = chart->legend.items[legend_index].colour;
    size_t variant = chart->legend.items[legend_index].variant;
    int marker = markers[colour % COUNT_OF(markers)] - (int)(variant % 2);
    has_markers &= !chart->legend.items[legend_index].omits_markers;
    if (figure->kind == CHART_BARS) /* a bar has no dashes to tell variants apart by */
        colour = legend_index;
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
    const struct point *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

static void write_number(FILE *file, double value, char after)
{
    if (isnan(value))
        fprintf(file, "?%c", after);
    else
        fprintf(file, "%.7g%c", value, after);
}

/* The data is inline, because gnuplot can take a data file's name for a command. */
void write_data(FILE *file, const struct figure *figure, size_t block, const struct series *series)
{
    AUTO_FREE struct point *points = allocate(series->count, sizeof *points);
    for (size_t i = 0; i < series->count; i++)
        points[i] = scaled(figure, &series->items[i]);
    qsort(points, series->count, sizeof *points, by_x);
    fprintf(file, "$series%zu << END\n", block);
    for (size_t i = 0; i < series->count; i++) {
        write_number(file, points[i].x, ' ');
        write_number(file, points[i].y, ' ');
        write_number(file, points[i].low, ' ');
        write_number(file, points[i].high, '\n');
    }
    fputs("END\n", file);
}

bool has_intervals(const struct series *series)
{
    FOR_EACH (point, *series)
        if (!isnan(point->low))
            return true;
    return false;
}

static void write_series(FILE *file, const struct figure *figure, const struct chart *chart,
                         size_t block, const struct series *series)
{
    double width = 0.8 / (double)chart->legend.count, shift = 0;
    fprintf(file, ", \\\n    $series%zu using ", block);
    if (figure->kind == CHART_BARS) {
        shift = ((double)series->legend_index + 0.5) * width - 0.4;
        fprintf(file, "1:2:($1%+.4f):($1%+.4f):(0):2", shift - 0.46 * width, shift + 0.46 * width);
    } else {
        fputs(figure->kind == CHART_SEGMENTS ? "3:1:3:4:($1-0.38):($1+0.38)" : "1:2", file);
    }
    write_style(file, figure, chart, series->legend_index, series->count <= MAX_MARKED_POINTS);

    if (figure->kind == CHART_SEGMENTS || !has_intervals(series))
        return;
    size_t colour = chart->legend.items[series->legend_index].colour % COUNT_OF(colours);
    fprintf(file,
            ", \\\n    $series%zu using ($1%+.4f):2:3:4 with yerrorbars pointtype -1 "
            "linecolor rgb '%s'",
            block, shift, figure->kind == CHART_BARS ? "#222222" : colours[colour]);
}

const char *guide_function(enum guide guide)
{
    static const char *const functions[] = {
        [GUIDE_NONE] = "NaN", [GUIDE_ZERO] = "0", [GUIDE_ONE] = "1", [GUIDE_IDEAL] = "x"};
    return functions[guide];
}

void write_panel(FILE *file, const struct figure *figure, const struct chart *chart,
                 const struct panel *panel)
{
    for (size_t i = 0; i < panel->series.count; i++)
        write_data(file, figure, i, &panel->series.items[i]);
    write_setting(file, "title", panel->title, " offset 0,-0.6");
    write_axes(file, figure, chart, panel);
    write_marks(file, &panel->marks, 8);
    write_limit(file, panel);

    fprintf(file, "plot %s with lines dashtype 2 linecolor rgb '#888888'",
            guide_function(figure->guide));
    for (size_t i = 0; i < panel->series.count; i++)
        write_series(file, figure, chart, i, &panel->series.items[i]);
    fputs("\nunset label; unset arrow; unset logscale; unset nonlinear y\n", file);
}

void write_legend(FILE *file, const struct figure *figure, const struct chart *chart)
{
    fputs("unset title; unset xlabel; unset ylabel; unset tics; unset grid; unset border\n"
          "set key center top horizontal Left reverse samplen 2.5 width 1\n"
          "plot [0:1][0:1] 2 notitle",
          file);
    for (size_t i = 0; i < chart->legend.count; i++) {
        fputs(", \\\n    keyentry", file);
        write_style(file, figure, chart, i, figure->across != NULL);
        fputs(" title ", file);
        write_quoted(file, chart->legend.items[i].name);
    }
    fputc('\n', file);
}

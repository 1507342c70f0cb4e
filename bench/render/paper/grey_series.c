#include "render/paper/grey_series.h"

#include "render/paper/lettering.h"

struct fill {
    const char *ground;
    int hatching; /* gnuplot's pattern; 0 for none */
};

/* Grounds that print alike have different hatching. */
static const struct fill fills[] = {
    {"#F6CE7A", 0}, {"#1F66A0", 0}, {"#FFFFFF", 2}, {"#CC79A7", 0}, {"#FFFFFF", 0},
    {"#E8904A", 4}, {"#6FC0B2", 5}, {"#A8A8A8", 2}, {"#000000", 0}, {"#FFFFFF", 4},
    {"#C9C97A", 1}, {"#FFFFFF", 5}, {"#FFFFFF", 1},
};

/* All are dark enough for a thin line. */
static const char *const inks[] = {"#B86E00", "#005A94", "#007A58", "#A8497F",
                                   "#000000", "#5A5A5A", "#332288"};
static const char *const dashes[] = {"solid",      "(8,4)",     "(2,3)",          "(10,3,2,3)",
                                     "(16,4)",     "(4,7)",     "(10,3,2,3,2,3)", "(2,8)",
                                     "(16,3,5,3)", "(2,3,2,9)", "(5,2)"};
static const int closed_markers[] = {7, 5, 9, 13, 11, 15}; /* one less is the same, open */
static const int scatter_markers[] = {6, 2, 8, 1, 4, 12, 10, 3, 14};

enum { SAMPLE_WIDTH = 20, SAMPLE_GAP = 3, ENTRY_GAP = 6, MARKERS_ON_A_LONG_CURVE = 8 };

static bool is_filled(const struct figure *figure)
{
    return figure->kind == CHART_BARS || figure->kind == CHART_SEGMENTS;
}

/* A bar's variants need fills of their own. A segment keeps its fill from figure to figure. */
static struct fill fill_of(const struct figure *figure, const struct chart *chart, size_t entry)
{
    size_t number = figure->kind == CHART_BARS ? entry : chart->legend.items[entry].colour;
    return fills[number % COUNT_OF(fills)];
}

static const char *ink_of(const struct chart *chart, size_t entry)
{
    return format_text("linecolor rgb '%s'",
                       inks[chart->legend.items[entry].colour % COUNT_OF(inks)]);
}

static const char *line_of(size_t entry)
{
    return format_text("linewidth 1.5 dashtype %s", dashes[entry % COUNT_OF(dashes)]);
}

static const char *marker_of(const struct figure *figure, const struct chart *chart, size_t entry)
{
    const struct legend_entry *style = &chart->legend.items[entry];
    int marker =
        figure->kind == CHART_SCATTER
            ? scatter_markers[entry % COUNT_OF(scatter_markers)]
            : closed_markers[style->colour % COUNT_OF(closed_markers)] - (int)(style->variant % 2);
    return format_text("pointtype %d pointsize 0.5", style->omits_markers ? -1 : marker);
}

static void write_boxes(FILE *file, const char *data, struct fill fill)
{
    fprintf(file,
            ", \\\n    %s with boxxyerror fillstyle solid 1 border linecolor rgb 'black' "
            "fillcolor rgb '%s' linewidth 0.6",
            data, fill.ground);
    if (fill.hatching)
        fprintf(file,
                ", \\\n    %s with boxxyerror fillstyle transparent pattern %d "
                "linecolor rgb 'black' linewidth 0.6",
                data, fill.hatching);
}

static void write_series(FILE *file, const struct figure *figure, const struct chart *chart,
                         const char *block, const struct series *series, struct bounds rows)
{
    size_t entry = series->legend_index;
    double width = 0.84 / (double)chart->legend.count, shift = 0;
    if (figure->kind == CHART_SEGMENTS) {
        write_boxes(
            file,
            format_text(
                "%s using ($1 >= %g && $1 <= %g ? $3 : NaN):1:3:4:($1-half_bar):($1+half_bar)",
                block, rows.min, rows.max),
            fill_of(figure, chart, entry));
        return;
    }
    if (figure->kind == CHART_BARS) {
        shift = ((double)entry + 0.5) * width - 0.42;
        write_boxes(file,
                    format_text("%s using 1:2:($1%+.4f):($1%+.4f):(0):2", block, shift - width / 2,
                                shift + width / 2),
                    fill_of(figure, chart, entry));
    } else if (figure->kind == CHART_SCATTER) {
        fprintf(file, ", \\\n    %s using 1:2 with points %s %s", block,
                marker_of(figure, chart, entry), ink_of(chart, entry));
    } else {
        fprintf(file, ", \\\n    %s using 1:2 with linespoints %s %s %s", block, line_of(entry),
                marker_of(figure, chart, entry), ink_of(chart, entry));
        if (series->count > MAX_MARKED_POINTS) /* staggered, as curves may coincide */
            fprintf(file, " pointinterval %zu", series->count / MARKERS_ON_A_LONG_CURVE + entry);
    }
    if (has_intervals(series))
        fprintf(file, ", \\\n    %s using ($1%+.4f):2:3:4 with yerrorbars pointtype -1 %s", block,
                shift, is_filled(figure) ? "linecolor rgb 'black'" : ink_of(chart, entry));
}

void write_grey_plot(FILE *file, const struct figure *figure, const struct chart *chart,
                     const struct panel *panel, struct bounds rows)
{
    for (size_t i = 0; i < panel->series.count; i++)
        write_data(file, figure, i, &panel->series.items[i]);
    fprintf(file, "plot %s with lines linewidth 1 linecolor rgb '#888888'",
            guide_function(figure->guide));
    for (size_t i = 0; i < panel->series.count; i++)
        write_series(file, figure, chart, format_text("$series%zu", i), &panel->series.items[i],
                     rows);
    fputc('\n', file);
}

/* Entries flow like words. One that is too long for a line is wrapped. */
struct legend_flow {
    double width;
    struct spot next; /* y is negative, from the legend's top */
    double bottom;
};

static double name_width(const struct legend_flow *flow)
{
    return flow->width - SAMPLE_WIDTH - SAMPLE_GAP - ENTRY_GAP;
}

static struct spot place_entry(struct legend_flow *flow, const char *name)
{
    double width = SAMPLE_WIDTH + SAMPLE_GAP + printed_width(name) + ENTRY_GAP;
    if (flow->next.x > 0 && flow->next.x + width > flow->width)
        flow->next = (struct spot){0, flow->bottom};
    struct spot place = flow->next;
    flow->next.x += width;
    flow->bottom = fmin(flow->bottom, place.y - wrapped_height(name, name_width(flow)) - 1);
    return place;
}

double grey_legend_height(const struct chart *chart, double width)
{
    struct legend_flow flow = {.width = width};
    FOR_EACH (entry, chart->legend)
        if (*entry->name)
            place_entry(&flow, entry->name);
    return -flow.bottom;
}

static void write_swatch(FILE *file, struct spot left, struct fill fill)
{
    const char *box = format_text("set object rectangle from %s to %s noclip front linewidth 0.6",
                                  on_screen((struct spot){left.x + 4, left.y - 3.5}),
                                  on_screen((struct spot){left.x + SAMPLE_WIDTH, left.y + 3.5}));
    fprintf(file, "%s fillcolor rgb '%s' fillstyle solid 1 border linecolor rgb 'black'\n", box,
            fill.ground);
    if (fill.hatching)
        fprintf(file, "%s fillcolor rgb 'black' fillstyle transparent pattern %d\n", box,
                fill.hatching);
}

static void write_sample(FILE *file, const struct figure *figure, const struct chart *chart,
                         size_t entry, struct spot left)
{
    if (is_filled(figure)) {
        write_swatch(file, left, fill_of(figure, chart, entry));
        return;
    }
    if (figure->kind == CHART_LINES)
        fprintf(file, "set arrow from %s to %s nohead %s %s\n", on_screen(left),
                on_screen((struct spot){left.x + SAMPLE_WIDTH, left.y}), line_of(entry),
                ink_of(chart, entry));
    if (!chart->legend.items[entry].omits_markers)
        write_label(
            file, "", (struct spot){left.x + SAMPLE_WIDTH - 3, left.y},
            format_text("point %s %s", marker_of(figure, chart, entry), ink_of(chart, entry)));
}

void write_grey_legend(FILE *file, const struct figure *figure, const struct chart *chart,
                       double width, double top)
{
    struct legend_flow flow = {.width = width};
    for (size_t i = 0; i < chart->legend.count; i++) {
        const char *name = chart->legend.items[i].name;
        if (!*name)
            continue;
        struct spot place = place_entry(&flow, name);
        write_sample(file, figure, chart, i,
                     (struct spot){place.x + 1, top + place.y - LINE_HEIGHT / 2.0});
        write_lines(file, name,
                    (struct spot){place.x + 1 + SAMPLE_WIDTH + SAMPLE_GAP, top + place.y},
                    name_width(&flow), "left");
    }
}

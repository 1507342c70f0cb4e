#include "render/paper/paper_script.h"

#include "render/paper/column_layout.h"
#include "render/paper/grey_series.h"
#include "render/paper/lettering.h"

/* One panel of a band, and the bottom left corner of its plot. */
struct cell {
    const struct figure *figure;
    const struct chart *chart;
    const struct column_layout *layout;
    const struct band *band;
    const struct panel *panel;
    struct spot corner;
};

/* The terminals' scales give all three the same sizes in print. A PNG has 300 dots an inch. */
static void write_preamble(FILE *file, const char *name, double height)
{
    fprintf(
        file,
        "# Redraw with: gnuplot -e \"format='pdf'\" %s.gp    (svg, png or pdf)\n"
        "if (!exists('format')) { format = 'svg' }\n"
        "W = %d.0; H = %.1f # in points\n"
        "face = 'sans-serif,%d'\n"
        "set encoding utf8\n"
        "if (format eq 'svg') { set terminal svg size W * 4 / 3, H * 4 / 3 fixed noenhanced "
        "font face fontscale 1.333 linewidth 0.667 background 'white' }\n"
        "if (format eq 'png') { set terminal pngcairo size W * 300 / 72, H * 300 / 72 noenhanced "
        "font face fontscale 3.125 linewidth 2.08 dashlength 2 pointscale 4.17 }\n"
        "if (format eq 'pdf') { set terminal pdfcairo size %.4fin,%.4fin noenhanced "
        "font face fontscale 0.75 linewidth 1 }\n"
        "if (!exists('to_stdout')) { set output '%s.' . format }\n"
        "set datafile missing '?'\n"
        "set border 3\n"
        "set tics nomirror out scale 0.4\n"
        "set errorbars 0.5\n"
        "set pointintervalbox 0.01\n"
        "unset key\n"
        "set multiplot\n",
        name, COLUMN_WIDTH, height, FONT_SIZE, COLUMN_WIDTH / 72.0, height / 72, name);
}

static void write_ticks(FILE *file, char name, const struct ticks *ticks)
{
    if (ticks->count == 0) {
        fprintf(file, "unset %ctics\n", name);
        return;
    }
    write_named_ticks(file, name, ticks);
    fprintf(file, "set %ctics nomirror out scale 0.4 offset %s\n", name,
            name == 'x' ? "0,0.3" : "0.6,0");
}

static void write_x_ticks(FILE *file, const struct cell *cell, struct bounds range)
{
    struct drawn_axis axis = {&cell->figure->x, range, cell->layout->panel_width, false};
    AUTO_FREE struct ticks ticks =
        spaced_ticks(axis, cell->figure->kind == CHART_SEGMENTS ? NULL : &cell->panel->ticks);
    write_ticks(file, 'x', &ticks);
}

static void write_categories(FILE *file, const struct cell *cell, struct bounds range)
{
    const struct column_layout *layout = cell->layout;
    const struct ticks *ticks = &cell->panel->ticks;
    double pitch = layout->panel_width / (range.max - range.min);
    size_t stride = layout->slants_categories ? (size_t)ceil(LINE_HEIGHT / pitch) : 1;
    fputs("unset xtics\n", file);
    for (size_t i = 0; i < ticks->count; i += stride) {
        const struct tick *tick = &ticks->items[i];
        struct spot place = {cell->corner.x + pitch * (tick->x - range.min),
                             cell->corner.y - TICK_GAP};
        if (layout->slants_categories)
            write_label(file, tick->label, place, "right rotate by 45");
        else
            write_lines(file, tick->label, place, category_width(layout, cell->panel), "center");
    }
}

/* Only the left panel of a band has numbers and a label. The right one keeps the grid. */
static void write_y_axis(FILE *file, const struct cell *cell, struct bounds range)
{
    double height = cell->band->plot_height;
    bool is_left = cell->panel == &cell->chart->panels.items[cell->band->first_panel];
    AUTO_FREE struct ticks ticks = y_ticks(cell->figure, range, cell->layout->plot_height);
    FOR_EACH (tick, ticks)
        tick->label = is_left ? tick->label : " ";
    write_scale(file, 'y', &cell->figure->y, range);
    write_ticks(file, 'y', &ticks);

    AUTO_FREE struct texts lines = break_into_lines(y_label_of(cell->figure, cell->panel), height);
    for (size_t i = 0; is_left && i < lines.count; i++)
        write_label(file, lines.items[i],
                    (struct spot){LINE_HEIGHT * ((double)i + 0.5), cell->corner.y + height / 2},
                    "center rotate by 90");
}

/* The y axis counts rows downwards. A row's bar is at its foot, under any name. */
static void write_rows(FILE *file, const struct cell *cell)
{
    const struct band *band = cell->band;
    double name_height = cell->layout->name_height, pitch = band->plot_height / (double)band->rows;
    double bar = fmin(BAR_HEIGHT, 0.8 * pitch), above_centre = name_height + bar / 2;
    double top = (double)band->first_row - above_centre / pitch;
    fprintf(file, "unset ytics\nset yrange [%.4f:%.4f]\nhalf_bar = %.4f\n",
            top + (double)band->rows, top, bar / 2 / pitch);
    for (size_t i = 0; i < band->rows && band->first_row + i < cell->panel->ticks.count;
         i += divide_up(band->rows, MAX_LABELLED_ROWS)) {
        const char *name = cell->panel->ticks.items[band->first_row + i].label;
        double y = cell->corner.y + band->plot_height - pitch * (double)i;
        double width = COLUMN_WIDTH - 3 * RIGHT_MARGIN;
        if (name_height > 0)
            write_lines(
                file, name,
                (struct spot){cell->corner.x + 2, y - name_height + wrapped_height(name, width)},
                width, "left");
        else
            write_label(file, name, (struct spot){cell->corner.x - TICK_GAP, y - above_centre},
                        "right");
    }
}

static void write_panel_heading(FILE *file, const struct cell *cell)
{
    const char *heading = panel_heading(cell->chart, cell->panel);
    double width = heading_width(cell->layout);
    double half = fmin(printed_width(heading), width) / 2;
    struct spot top = {
        fmin(cell->corner.x + cell->layout->panel_width / 2, COLUMN_WIDTH - half - 2),
        cell->corner.y + cell->band->plot_height + 2 + wrapped_height(heading, width)};
    write_lines(file, heading, top, width, "center");
}

static void write_cell(FILE *file, const struct cell *cell)
{
    const struct figure *figure = cell->figure;
    const struct band *band = cell->band;
    struct spot corner = cell->corner;
    struct ranges ranges = panel_ranges(figure, cell->chart, cell->panel);
    fprintf(file,
            "\nset margins screen %.1f / W, screen %.1f / W, screen %.1f / H, screen %.1f / H\n",
            corner.x, corner.x + cell->layout->panel_width, corner.y, corner.y + band->plot_height);
    write_panel_heading(file, cell);
    write_scale(file, 'x', &figure->x, ranges.x);
    if (figure->kind == CHART_BARS)
        write_categories(file, cell, ranges.x);
    else
        write_x_ticks(file, cell, ranges.x);
    if (figure->kind == CHART_SEGMENTS)
        write_rows(file, cell);
    else
        write_y_axis(file, cell, ranges.y);
    fprintf(file, "set grid %ctics back linetype 1 linewidth 0.6 linecolor rgb '#D8D8D8'\n",
            figure->kind == CHART_SEGMENTS ? 'x' : 'y');
    write_marks(file, &cell->panel->marks, FONT_SIZE - 1);
    write_limit(file, cell->panel);
    write_grey_plot(
        file, figure, cell->chart, cell->panel,
        (struct bounds){(double)band->first_row, (double)(band->first_row + band->rows) - 1});
    fputs("unset label; unset arrow; unset object; unset logscale; unset nonlinear y\n", file);
}

size_t paper_script_pages(const struct figure *figure, const struct chart *chart)
{
    if (chart->panels.count == 0)
        return 0;
    AUTO_FREE struct column_layout layout = lay_out_column(figure, chart);
    return layout.pages;
}

void write_paper_script(FILE *file, const char *name, const struct figure *figure,
                        const struct chart *chart, size_t page)
{
    AUTO_FREE struct column_layout layout = lay_out_column(figure, chart);
    double plots_width = COLUMN_WIDTH - layout.left_margin - RIGHT_MARGIN;
    double x_label_height = wrapped_height(figure->x.label, plots_width) + 1;
    double top = x_label_height;
    FOR_EACH (band, layout)
        top += band->page == page ? band_height(band) : 0;
    double height = ceil(top + grey_legend_height(chart, COLUMN_WIDTH) + 1);

    write_preamble(file, name, height);
    write_grey_legend(file, figure, chart, COLUMN_WIDTH, height - 1);
    write_lines(file, figure->x.label,
                (struct spot){layout.left_margin + plots_width / 2, x_label_height}, plots_width,
                "center");
    FOR_EACH (band, layout) {
        if (band->page != page)
            continue;
        top -= band_height(band);
        for (size_t i = 0; i < band->panels; i++) {
            struct spot corner = {layout.left_margin + (double)i * (layout.panel_width + PANEL_GAP),
                                  top + band->ticks_height};
            write_cell(file, &(struct cell){figure, chart, &layout, band,
                                            &chart->panels.items[band->first_panel + i], corner});
        }
    }
    fputs("unset multiplot\nunset output\n", file);
}

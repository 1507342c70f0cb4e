#include "render/figures/gnuplot_script.h"

#include "render/figures/gnuplot_panel.h"

/* In pixels of the SVG. */
enum {
    WIDTH = 960,
    TITLE_HEIGHT = 40,
    LEGEND_ROW_HEIGHT = 20,
    PANEL_TITLE_HEIGHT = 26,
    PLOT_HEIGHT = 210,
    X_AXIS_HEIGHT = 52,
    Y_AXIS_WIDTH = 88,
    RIGHT_MARGIN = 22,
    SEGMENT_ROW_HEIGHT = 19,
    CHARACTER_WIDTH = 7,
};

struct page {
    size_t first;
    size_t count;
    size_t columns;
    double plot_height;
    double left_margin;
    double legend_height;
    double height;
};

size_t panels_per_page(const struct figure *figure)
{
    if (figure->kind == CHART_SEGMENTS)
        return figure->columns ? 8 * (size_t)figure->columns : 1;
    return 4 * (size_t)(figure->columns ? figure->columns : 3);
}

size_t script_pages(const struct figure *figure, const struct chart *chart)
{
    return divide_up(chart->panels.count, panels_per_page(figure));
}

/* Segments need a row each, and room for the rows' names. */
static void fit_segments(struct page *page, const struct chart *chart)
{
    size_t rows = 0, longest_name = 0;
    FOR_EACH (panel, chart->panels) {
        rows = max_size(rows, panel->ticks.count);
        FOR_EACH (row, panel->ticks)
            longest_name = max_size(longest_name, strlen(row->label));
    }
    double names_width = CHARACTER_WIDTH * (double)longest_name + 16;
    page->left_margin = fmin(fmax(Y_AXIS_WIDTH, names_width), 0.6 * WIDTH);
    page->plot_height = SEGMENT_ROW_HEIGHT * (double)(min_size(rows, MAX_LABELLED_ROWS) + 1);
}

static double legend_height(const struct chart *chart)
{
    size_t longest_name = 0;
    FOR_EACH (entry, chart->legend)
        longest_name = max_size(longest_name, strlen(entry->name));
    size_t per_row = max_size((WIDTH - 80) / (CHARACTER_WIDTH * longest_name + 90), 1);
    return LEGEND_ROW_HEIGHT * (double)divide_up(chart->legend.count, per_row) + 12;
}

static struct page lay_out(const struct figure *figure, const struct chart *chart, size_t number)
{
    struct page page = {.first = number * panels_per_page(figure), .left_margin = Y_AXIS_WIDTH};
    page.count = min_size(chart->panels.count - page.first, panels_per_page(figure));
    page.columns = figure->columns ? figure->columns : page.count == 4 ? 2 : 3;
    page.columns = max_size(min_size(page.columns, page.count), 1);
    page.plot_height = page.count == 1 ? 1.5 * PLOT_HEIGHT : PLOT_HEIGHT;
    if (figure->kind == CHART_SEGMENTS)
        fit_segments(&page, chart);
    page.legend_height = legend_height(chart);
    page.height = TITLE_HEIGHT + page.legend_height +
                  (double)divide_up(page.count, page.columns) *
                      (PANEL_TITLE_HEIGHT + page.plot_height + X_AXIS_HEIGHT);
    return page;
}

static void write_preamble(FILE *file, const char *name, const struct figure *figure,
                           const struct page *page)
{
    double height = page->height;
    fprintf(file,
            "# Redraw with: gnuplot -e \"format='pdf'\" %s.gp    (svg, png or pdf)\n"
            "if (!exists('format')) { format = 'svg' }\n"
            "set encoding utf8\n"
            "if (format eq 'svg') { set terminal svg size %d,%.0f dynamic noenhanced "
            "font 'sans-serif,12' background 'white' }\n"
            "if (format eq 'png') { set terminal pngcairo size %d,%.0f noenhanced font 'sans,9' "
            "fontscale 2 linewidth 2 pointscale 2 }\n"
            "if (format eq 'pdf') { set terminal pdfcairo size %.2fin,%.2fin noenhanced "
            "font 'sans,13' }\n"
            "if (!exists('to_stdout')) { set output '%s.' . format }\n"
            "set datafile missing '?'\n"
            "set border 3 linecolor rgb '#555555'\n"
            "set tics nomirror out scale 0.5\n"
            "set style fill solid 1 noborder\n"
            "set errorbars 0.6\n"
            /* 0 would restore the halo about each point. Less makes an SVG that librsvg refuses. */
            "set pointintervalbox 0.01\n"
            "unset key\n"
            "set multiplot\n",
            name, WIDTH, height, 2 * WIDTH, 2 * height, WIDTH / 96.0, height / 96, name);
    fputs("set label 1 ", file);
    write_quoted(file, figure->title);
    fprintf(file, " at screen 0.5, screen %.4f center font ',14'\n",
            1 - TITLE_HEIGHT / 2.0 / height);
}

static void write_margins(FILE *file, double left, double right, double top, double bottom,
                          const struct page *page)
{
    fprintf(file, "set margins screen %.4f, screen %.4f, screen %.4f, screen %.4f\n", left / WIDTH,
            right / WIDTH, 1 - bottom / page->height, 1 - top / page->height);
}

void write_script(FILE *file, const char *name, const struct figure *figure,
                  const struct chart *chart, size_t number)
{
    struct page page = lay_out(figure, chart, number);
    write_preamble(file, name, figure, &page);

    double cell_width = (double)WIDTH / (double)page.columns;
    double cell_height = PANEL_TITLE_HEIGHT + page.plot_height + X_AXIS_HEIGHT;
    for (size_t cell = 0; cell < page.count; cell++) {
        size_t row = cell / page.columns;
        double left = (double)(cell % page.columns) * cell_width;
        double top = TITLE_HEIGHT + (double)row * cell_height + PANEL_TITLE_HEIGHT;
        fputc('\n', file);
        write_margins(file, left + page.left_margin, left + cell_width - RIGHT_MARGIN, top,
                      top + page.plot_height, &page);
        write_panel(file, figure, chart, &chart->panels.items[page.first + cell]);
    }

    fputc('\n', file);
    write_margins(file, 40, WIDTH - 40, page.height - page.legend_height, page.height, &page);
    write_legend(file, figure, chart);
    fputs("unset multiplot\nunset output\n", file);
}

#include "render/paper/column_layout.h"

#include "render/paper/grey_series.h"
#include "render/paper/lettering.h"

enum {
    MAX_HEIGHT = 480, /* leaves room for a caption on a page of 9 inches */
    MAX_NAME_BESIDE_A_BAR = 100,
    MAX_BARS_IN_HALF_A_COLUMN = 9,
    MAX_SLANTED_NAME = 110,
};

const char *panel_heading(const struct chart *chart, const struct panel *panel)
{
    return chart->panels.count > 1 ? panel->title : "";
}

double heading_width(const struct column_layout *layout)
{
    bool is_halved = layout->panel_width < (COLUMN_WIDTH - layout->left_margin) / 2;
    return is_halved ? layout->panel_width + PANEL_GAP / 2.0 : COLUMN_WIDTH - RIGHT_MARGIN;
}

double category_width(const struct column_layout *layout, const struct panel *panel)
{
    return layout->panel_width / ((double)panel->ticks.count + 0.2) - 2;
}

struct ticks y_ticks(const struct figure *figure, struct bounds range, double plot_height)
{
    return spaced_ticks((struct drawn_axis){&figure->y, range, plot_height, true}, NULL);
}

static double widest_label(const struct ticks *ticks)
{
    double widest = 0;
    FOR_EACH (tick, *ticks)
        widest = fmax(widest, printed_width(tick->label));
    return widest;
}

/* Two panels fit side by side if they are sparse, and the right one can do without a y axis. */
static size_t panels_in_a_band(const struct figure *figure, const struct chart *chart)
{
    if (figure->kind == CHART_SEGMENTS || chart->panels.count == 1)
        return 1;
    FOR_EACH (panel, chart->panels) {
        if (panel->y_label || !share_axes(figure, panel, chart->panels.items) ||
            (figure->kind == CHART_BARS &&
             panel->ticks.count * chart->legend.count > MAX_BARS_IN_HALF_A_COLUMN))
            return 1;
        FOR_EACH (series, panel->series)
            if (figure->kind == CHART_LINES && series->count > MAX_MARKED_POINTS)
                return 1;
    }
    return 2;
}

static void fit_row_names(struct column_layout *layout, const struct chart *chart)
{
    double widest = 0, highest = 0;
    FOR_EACH (panel, chart->panels) {
        widest = fmax(widest, widest_label(&panel->ticks));
        FOR_EACH (row, panel->ticks)
            highest = fmax(highest, wrapped_height(row->label, COLUMN_WIDTH - 3 * RIGHT_MARGIN));
    }
    layout->name_height = widest > MAX_NAME_BESIDE_A_BAR ? highest : 0;
    layout->left_margin = TICK_GAP + 1 + (layout->name_height > 0 ? 0 : widest);
}

static void fit_y_axis(struct column_layout *layout, const struct figure *figure,
                       const struct chart *chart)
{
    double label = 0, numbers = 0;
    FOR_EACH (panel, chart->panels) {
        label = fmax(label, wrapped_height(y_label_of(figure, panel), layout->plot_height));
        if (panel != chart->panels.items && share_axes(figure, panel, chart->panels.items))
            continue;
        AUTO_FREE struct ticks ticks =
            y_ticks(figure, panel_ranges(figure, chart, panel).y, layout->plot_height);
        numbers = fmax(numbers, widest_label(&ticks));
    }
    layout->left_margin = fmin(label + 3 + numbers + TICK_GAP, COLUMN_WIDTH / 2.0);
}

static bool has_a_word_too_wide(const struct column_layout *layout, const struct panel *panel)
{
    FOR_EACH (tick, panel->ticks) {
        AUTO_FREE struct texts words = split_text(tick->label, " ");
        FOR_EACH_VALUE (word, words)
            if (printed_width(word) > category_width(layout, panel))
                return true;
    }
    return false;
}

/* Names that are too long to slant, such as paths, are broken into lines instead. */
static bool should_slant(const struct column_layout *layout, const struct chart *chart)
{
    bool is_needed = false;
    FOR_EACH (panel, chart->panels) {
        if (widest_label(&panel->ticks) > MAX_SLANTED_NAME)
            return false;
        is_needed |= has_a_word_too_wide(layout, panel);
    }
    return is_needed;
}

static double ticks_height(const struct column_layout *layout, const struct figure *figure,
                           const struct panel *panel)
{
    double height = LINE_HEIGHT;
    if (layout->slants_categories)
        height = fmax(height, M_SQRT1_2 * (widest_label(&panel->ticks) + FONT_SIZE));
    else if (figure->kind == CHART_BARS)
        FOR_EACH (tick, panel->ticks)
            height = fmax(height, wrapped_height(tick->label, category_width(layout, panel)));
    return TICK_GAP + height;
}

static struct band band_of(const struct column_layout *layout, const struct figure *figure,
                           const struct chart *chart, size_t first, size_t count)
{
    struct band band = {.first_panel = first, .panels = count, .plot_height = layout->plot_height};
    for (size_t i = first; i < first + count; i++) {
        const struct panel *panel = &chart->panels.items[i];
        band.heading_height =
            fmax(band.heading_height,
                 5 + wrapped_height(panel_heading(chart, panel), heading_width(layout)));
        band.ticks_height = fmax(band.ticks_height, ticks_height(layout, figure, panel));
    }
    return band;
}

/* Rows with names above them go on in further bands. Others get thinner, as on the screen. */
static void add_rows(struct column_layout *layout, struct band band, size_t rows, double room)
{
    double pitch = BAR_HEIGHT + 2 + layout->name_height;
    size_t fitting = (size_t)fmax((room - band.heading_height - band.ticks_height) / pitch, 1);
    size_t per_band = layout->name_height > 0 ? divide_up(rows, divide_up(rows, fitting)) : rows;
    for (; band.first_row < rows; band.first_row += per_band) {
        band.rows = min_size(per_band, rows - band.first_row);
        band.plot_height = pitch * (double)min_size(band.rows, MAX_LABELLED_ROWS);
        APPEND(*layout, band);
    }
}

static void paginate(struct column_layout *layout, double room)
{
    double used = 0;
    FOR_EACH (band, *layout) {
        if (layout->pages == 0 || used + band_height(band) > room) {
            layout->pages++;
            used = 0;
        }
        band->page = layout->pages - 1;
        used += band_height(band);
    }
}

struct column_layout lay_out_column(const struct figure *figure, const struct chart *chart)
{
    size_t across = panels_in_a_band(figure, chart), panels = chart->panels.count;
    struct column_layout layout = {.plot_height = panels == 1            ? 120
                                                  : panels <= 4 * across ? 80
                                                                         : 62};
    if (figure->kind == CHART_SEGMENTS)
        fit_row_names(&layout, chart);
    else
        fit_y_axis(&layout, figure, chart);
    layout.panel_width =
        (COLUMN_WIDTH - layout.left_margin - RIGHT_MARGIN + PANEL_GAP) / (double)across - PANEL_GAP;
    if (figure->kind == CHART_SCATTER)
        layout.plot_height = layout.panel_width;
    layout.slants_categories = figure->kind == CHART_BARS && should_slant(&layout, chart);

    double room = MAX_HEIGHT - grey_legend_height(chart, COLUMN_WIDTH);
    for (size_t first = 0; first < panels; first += across) {
        struct band band = band_of(&layout, figure, chart, first, min_size(across, panels - first));
        if (figure->kind == CHART_SEGMENTS)
            add_rows(&layout, band, max_size(chart->panels.items[first].ticks.count, 1), room);
        else
            APPEND(layout, band);
    }
    paginate(&layout, room);
    return layout;
}

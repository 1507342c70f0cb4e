/* Where a chart's panels go in one column of a paper, page by page. Lengths are in points. */
#pragma once

#include "render/paper/spaced_ticks.h"

enum {
    COLUMN_WIDTH = 240, /* 3.33 inches: ACM's and USENIX's column, and just within IEEE's */
    RIGHT_MARGIN = 8,
    PANEL_GAP = 10,
    TICK_GAP = 4,   /* between an axis and its labels */
    BAR_HEIGHT = 8, /* of a segment */
};

/* Panels side by side, or some of the rows of one panel of segments. */
struct band {
    size_t page;
    size_t first_panel;
    size_t panels;
    size_t first_row;
    size_t rows;
    double heading_height;
    double plot_height;
    double ticks_height;
};

struct column_layout {
    VECTOR_MEMBERS(struct band);
    size_t pages;
    double left_margin;
    double panel_width;
    double plot_height; /* but of segments */
    double name_height; /* of a row's name if that is above its bar; 0 if it is beside it */
    bool slants_categories;
};

/* The chart must have a panel. Free the items. */
struct column_layout lay_out_column(const struct figure *figure, const struct chart *chart);

static inline double band_height(const struct band *band)
{
    return band->heading_height + band->plot_height + band->ticks_height;
}

/* A lone panel has none, and is named in the caption. */
const char *panel_heading(const struct chart *chart, const struct panel *panel);
double heading_width(const struct column_layout *layout);

static inline const char *y_label_of(const struct figure *figure, const struct panel *panel)
{
    return figure->y.label ? figure->y.label : panel->y_label;
}

/* The room for the name of one cluster of bars. */
double category_width(const struct column_layout *layout, const struct panel *panel);

/* Free the items. */
struct ticks y_ticks(const struct figure *figure, struct bounds range, double plot_height);

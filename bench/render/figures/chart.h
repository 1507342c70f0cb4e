/* A figure's data: points, in series, in panels. */
#pragma once

#include "base/text.h"
#include "stats/estimate.h"

/* Where a point goes. A chart copies no text. */
struct position {
    const char *panel;
    const char *series;  /* picks the colour */
    const char *variant; /* picks the dashes and the marker; may be NULL */
    const char *tick;    /* its category or row, or the label of `x`; may be NULL */
    double x;            /* NaN to number the ticks from 0 */
};

struct point {
    double x;
    double y;
    double low; /* NaN for no interval */
    double high;
    double coverage; /* NaN if they bound no confidence interval */
};

/* A labelled place along an axis. */
struct tick {
    const char *label;
    double x;
};

struct ticks {
    VECTOR_MEMBERS(struct tick);
    struct text_numbering by_label;
};

/* The style of a series, which is the same in all panels. */
struct legend_entry {
    const char *name;
    size_t colour;
    size_t variant;
    bool omits_markers;
};

struct series {
    VECTOR_MEMBERS(struct point);
    size_t legend_index;
};

struct panel {
    const char *title;
    VECTOR_OF(struct series) series;
    struct ticks ticks;
    struct ticks marks;      /* labelled vertical lines */
    const char *y_label;     /* for a figure that has none */
    const char *limit_label; /* of a horizontal line across the first bar */
    double limit;            /* NaN for no line */
};

/* Start with `AUTO_CHART struct chart chart = {0};`. */
struct chart {
    VECTOR_OF(struct panel) panels;
    struct text_numbering by_title;
    VECTOR_OF(struct legend_entry) legend;
    struct texts colours; /* the series, and the variants, in order of first appearance */
    struct texts variants;
};

void chart_release(struct chart *chart);
#define AUTO_CHART AUTO_RELEASE(chart_release)

/* A point with no value is left out. */
void chart_add(struct chart *chart, struct position position, struct estimate y);

/* NULL until it has a point. Valid until the next point is added. */
struct panel *chart_panel(const struct chart *chart, const char *title);

/* Fixes a series' colour before any point is added. */
void chart_reserve(struct chart *chart, const char *series);

/* Draws the position's series as a bare line, for values that were not measured. */
void chart_omit_markers(struct chart *chart, struct position position);

/* Drops the panels in which no series has two points. */
void chart_keep_curves(struct chart *chart);

/* These set the panel's members above. They do nothing to a panel that has no point. */
void chart_mark(struct chart *chart, const char *title, const char *label, double x);
void chart_label_y(struct chart *chart, const char *title, const char *label);
void chart_set_limit(struct chart *chart, const char *title, const char *label, double y);

/* A figure's data, in panels and series, before any of it is gnuplot's business. */
#pragma once

#include "base/support.h"

enum chart_kind {
    CHART_BARS,     /* clusters of bars over named categories */
    CHART_LINES,    /* points joined in order of x */
    CHART_SCATTER,  /* points, on equal axes */
    CHART_SEGMENTS, /* horizontal bars from `low` to `high`, on named rows */
};

enum scale {
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_DOUBLING,
    SCALE_SIGNED_PERCENT, /* linear about zero, logarithmic far from it */
};

enum guide { GUIDE_NONE, GUIDE_ZERO, GUIDE_ONE, GUIDE_IDEAL /* y = x */ };

struct axis {
    const char *label;
    enum scale scale;
    double unit; /* values are divided by it; 0 for 1 */
};

/* Where a point goes. */
struct position {
    const char *panel;
    const char *series;  /* picks the colour */
    const char *variant; /* picks the dashes and the marker; may be NULL */
    const char *tick;    /* its category or row, or the label of `x`; may be NULL */
    double x;            /* NaN: the tick's number */
};

struct point {
    double value;
    double low; /* NaN for no interval */
    double high;
};

struct chart {
    json_t
        *panels; /* by title: {"ticks": {label: x}, "marks": {label: x}, "series": {name: rows}} */
    json_t *legend; /* by full name: {"colour": n, "variant": n} */
    json_t *colours;
    json_t *variants;
};

enum { ROW_X, ROW_VALUE, ROW_LOW, ROW_HIGH }; /* the numbers of a series' row */

struct chart chart_create(void);
void chart_release(struct chart *chart);

/* A point with no value is left out. */
void chart_add(struct chart *chart, struct position position, struct point point);

/* Fixes a series' place in the legend, and so its colour, before any point is added. */
void chart_reserve(struct chart *chart, const char *series);

/* A labelled vertical line. */
void chart_mark(struct chart *chart, const char *panel, const char *label, double x);

/* For a panel that has a quantity of its own. */
void chart_label_y(struct chart *chart, const char *panel, const char *label);

/* A labelled horizontal line across a panel's first bar. */
void chart_set_limit(struct chart *chart, const char *panel, const char *label, double y);

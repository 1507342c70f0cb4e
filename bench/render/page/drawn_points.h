/* The points of a drawn figure, and the words for their places and values. */
#pragma once

#include "render/figures/figure.h"

/* The panels of a chart that are drawn together. */
struct drawing {
    const struct figure *figure;
    const struct chart *chart;
    VECTOR_OF(const struct panel) panels; /* part of the chart's: not to be freed */
};

struct drawn_point {
    const struct panel *panel;
    const struct series *series;
    struct point at;
};

struct drawn_points {
    VECTOR_MEMBERS(struct drawn_point);
};

/* By panel, then by series. */
struct drawn_points points_of(const struct drawing *drawing);

/* The first of equals. NULL if there are no points. */
const struct drawn_point *lowest_point(const struct drawn_points *points);
const struct drawn_point *highest_point(const struct drawn_points *points);

/* Whether both have intervals, and those do not overlap. */
static inline bool are_apart(struct point a, struct point b)
{
    return a.high < b.low || b.high < a.low;
}

const struct legend_entry *legend_of(const struct drawing *drawing, const struct series *series);

/* In the axis's unit: "1.25 ms". */
const char *show_on_axis(const struct axis *axis, double value);

/* Its height, with its whiskers if it has any: "1.25 ms (1.20 to 1.31)". */
const char *show_height(const struct drawing *drawing, struct point point);

/* The label of its tick, or else its place on the x axis. */
const char *show_x(const struct drawing *drawing, const struct drawn_point *point);

/* Parts of a point's name. The series and the panel are left out where there is only one. */
enum { NAME_SERIES = 1, NAME_X = 2, NAME_PANEL = 4, NAME_ALL = 7 };

/* "g1, tree, workers=2". May be empty. */
const char *name_point(const struct drawing *drawing, const struct drawn_point *point,
                       unsigned parts);

/* The same after `preposition`, as " for g1, tree"; or nothing. */
const char *place_point(const struct drawing *drawing, const struct drawn_point *point,
                        const char *preposition, unsigned parts);

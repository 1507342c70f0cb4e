/* Series that stay apart in grey print: by dashes and markers, or by lightness and hatching. */
#pragma once

#include "render/figures/gnuplot_panel.h"

/* The `plot` command for a panel's data. Of segments, it draws the rows within `rows`. */
void write_grey_plot(FILE *file, const struct figure *figure, const struct chart *chart,
                     const struct panel *panel, struct bounds rows);

/* In points, for a figure of that width. */
double grey_legend_height(const struct chart *chart, double width);

/* Objects and labels, which the next plot draws. */
void write_grey_legend(FILE *file, const struct figure *figure, const struct chart *chart,
                       double width, double top);

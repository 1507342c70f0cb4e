/* Ticks for a short axis: as many as have room for their labels. */
#pragma once

#include "render/figures/gnuplot_panel.h"

struct drawn_axis {
    const struct axis *axis;
    struct bounds range;
    double length; /* in points */
    bool is_vertical;
};

/* From `named` if there are a few, or else round numbers. `named` may be NULL. Free the items. */
struct ticks spaced_ticks(struct drawn_axis drawn, const struct ticks *named);

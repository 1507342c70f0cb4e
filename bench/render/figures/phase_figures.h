/* A pause's phases, grouped into as many kinds as colours can tell apart. */
#pragma once

#include "render/figures/stacked_figures.h"

/* One stacked bar for the case. */
void plot_phases(struct chart *chart, const struct plotted_case *plotted);

/* For a figure across `jdk`: the same in the row of its release, if there are several. */
void plot_phases_by_release(struct chart *chart, const struct plotted_case *plotted);

/* A panel for the case, with a row for each worker, if its samples have a `timeline`. */
void plot_timeline(struct chart *chart, const struct plotted_case *plotted);

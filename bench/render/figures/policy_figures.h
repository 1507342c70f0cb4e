/* The figures of pauses that a policy chose. Curves over the run are of each case's first fork. */
#pragma once

#include "render/figures/figure.h"

void plot_pauses_against_goal(struct chart *chart, const struct plotted_case *plotted);
void plot_eden_sizes(struct chart *chart, const struct plotted_case *plotted);
void plot_utilisation(struct chart *chart, const struct plotted_case *plotted);

/* A point for each confidence, joined by model. */
void plot_misses_against_gc_time(struct chart *chart, const struct plotted_case *plotted);

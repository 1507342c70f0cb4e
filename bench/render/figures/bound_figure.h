/* The measured speed-up beside its bound, which goes on to more workers than the machine has. */
#pragma once

#include "model/common_parameters.h"
#include "render/figures/figure.h"
#include "trial/engine_parameters.h"

/* The figure's metric is the measured speed-up. A curve that has no bound is left out. */
void plot_speed_up_and_bound(struct chart *chart, const struct plotted_case *plotted);

#define BOUND_FIGURE(file_name, subject_parameter, speed_up)                                      \
    {                                                                                             \
        .name = (file_name), .title = "Speed-up: measured, and its bound up to 256 workers",      \
        .caption = "Points are measured, over the same engine with one worker. A line without "   \
                   "points is a bound, not a measurement: what that pause's serial time and the " \
                   "graph's longest chain allow, if sharing work costs nothing and memory keeps " \
                   "up. The grey diagonal is perfect scaling.",                                   \
        .kind = CHART_LINES, .across = &workers_parameter, .series = &engine_parameter,           \
        .subject = (subject_parameter), .metric = (speed_up), .plot = plot_speed_up_and_bound,    \
        .x = {"workers", SCALE_DOUBLING}, .y = {"speed-up", SCALE_LOG}, .guide = GUIDE_IDEAL,     \
    }

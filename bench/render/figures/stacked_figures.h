/* Figures of stacked bars, with a row for each case. */
#pragma once

#include "render/figures/figure.h"

/* One piece of a stacked bar. Lists end in a NULL label. */
struct part {
    const char *label;
    const struct metric *metrics[8]; /* added up */
    const struct metric *rest_of;    /* or else what the parts before it leave of this */
};

/* Stacks the case's parts: their means over the samples, divided by that of `whole` unless that is
 * NULL. They are means because medians would not add up. */
void plot_parts(struct chart *chart, const struct plotted_case *plotted, const struct part *parts,
                const struct metric *whole);

/* The same, in a panel and a row of the caller's choice. */
void plot_parts_at(struct chart *chart, const char *panel, const char *row,
                   const struct bench_case *one_case, const struct part *parts,
                   const struct metric *whole);

void plot_waste(struct chart *chart, const struct plotted_case *plotted);

#define WASTE_FIGURE(file_name)                                                                   \
    {                                                                                             \
        .name = (file_name), .title = "Where the used bytes went",                                \
        .caption = "The share of the used bytes that holds no copied object, over all pauses. "   \
                   "The rest of each bar, up to 100%, is the copied bytes.",                      \
        .kind = CHART_SEGMENTS, .x = {"% of used bytes", SCALE_LINEAR, 0.01}, .plot = plot_waste, \
    }

bool has_several_destinations(const struct bench_case *one_case);
void plot_destinations(struct chart *chart, const struct plotted_case *plotted);

#define DESTINATIONS_FIGURE(file_name)                                                            \
    {                                                                                             \
        .name = (file_name), .title = "Which node the copies went to",                            \
        .caption = "Each NUMA node's share of the copied bytes, over all pauses, lowest node "    \
                   "first. A node that gets most of them limits the pause to its own bandwidth.", \
        .kind = CHART_SEGMENTS, .x = {"% of copied bytes", SCALE_LINEAR, 0.01},                   \
        .accepts = has_several_destinations, .plot = plot_destinations,                           \
    }

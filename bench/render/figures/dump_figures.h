/* What a report says of a heap dump, for any benchmark that takes one. */
#pragma once

#include "render/figures/figure.h"

void plot_object_sizes(struct chart *chart, const struct plotted_case *plotted);
void plot_fan_outs(struct chart *chart, const struct plotted_case *plotted);
void add_dump_findings(const json_t *cases, json_t *findings);

#define DUMP_FIGURES(prefix)                                     \
    {.name = prefix "-dump-pause",                               \
     .title = "The heap dump's pause, by engine",                \
     .caption = "The whole pause. Lower is better.",             \
     .kind = CHART_BARS,                                         \
     .across = "heap_dump",                                      \
     .series = "engine",                                         \
     .metric = "pause_ns",                                       \
     .y = {"ms", SCALE_LINEAR, 1e6}},                            \
        {.name = prefix "-dump-sizes",                           \
         .title = "The dump's objects, by size",                 \
         .caption = "In our layout, unreachable ones included.", \
         .kind = CHART_BARS,                                     \
         .columns = 1,                                           \
         .x = {"bytes, at most"},                                \
         .y = {"% of objects", SCALE_LINEAR, 0.01},              \
         .plot = plot_object_sizes},                             \
        {.name = prefix "-dump-fan-out",                         \
         .title = "The dump's objects, by fan-out",              \
         .caption = "References that are not null.",             \
         .kind = CHART_BARS,                                     \
         .columns = 1,                                           \
         .x = {"references, at most"},                           \
         .y = {"% of objects", SCALE_LINEAR, 0.01},              \
         .plot = plot_fan_outs},                                 \
        IDEAL_PARALLELISM_FIGURE(prefix "-dump-parallelism")

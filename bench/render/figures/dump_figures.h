/* What a report shows of an object graph, above all a heap dump's. */
#pragma once

#include "render/figures/figure.h"
#include "scenes/dump_shape.h"
#include "scenes/shape.h"
#include "trial/engine_parameters.h"

/* For cases that have a profile of their graph. */
void plot_ideal_parallelism(struct chart *chart, const struct plotted_case *plotted);

#define IDEAL_PARALLELISM_FIGURE(file_name, ignored_parameter)                               \
    {                                                                                        \
        .name = (file_name), .title = "Ideal parallelism: a bound, not a measurement",       \
        .caption =                                                                           \
            "The speed-up that the graph allows if every object costs the same and sharing " \
            "costs nothing (Barabash and Petrank). A wide graph lies on the diagonal.",      \
        .kind = CHART_LINES, .series = &shape_parameter, .x = {"workers", SCALE_DOUBLING},   \
        .y = {"bound on the speed-up", SCALE_LOG}, .guide = GUIDE_IDEAL,                     \
        .ignored = (ignored_parameter), .plot = plot_ideal_parallelism, .leads_high = true,  \
    }

void plot_object_sizes(struct chart *chart, const struct plotted_case *plotted);
void plot_fan_outs(struct chart *chart, const struct plotted_case *plotted);
void add_dump_findings(const struct cases *cases, struct texts *findings);

#define DUMP_FIGURES(prefix)                                     \
    {.name = prefix "-dump-pause",                               \
     .title = "The heap dump's pause, by engine",                \
     .caption = "The whole pause. Lower is better.",             \
     .kind = CHART_BARS,                                         \
     .across = &heap_dump_parameter,                             \
     .series = &engine_parameter,                                \
     .metric = PAUSE_METRIC(PAUSE_NS),                           \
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
        IDEAL_PARALLELISM_FIGURE(prefix "-dump-parallelism", NULL)

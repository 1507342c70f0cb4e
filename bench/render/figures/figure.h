/*
 * A figure is a declaration over a benchmark's cases. One parameter runs across it and one makes
 * its series; every other parameter that varies makes panels, so any sweep can be drawn. Cases from
 * several results are told apart by their `source`.
 */
#pragma once

#include "model/benchmark.h"
#include "render/figures/chart.h"
#include "stats/statistics.h"

/* One case, and the place that the declaration gives it. */
struct plotted_case {
    const struct figure *figure;
    const json_t *one_case;
    struct position position;
    const char *name; /* all that sets it apart from the other cases */
    size_t index;     /* among them */
    json_t *varying;  /* naming_parameters() of them */
};

struct figure {
    const char *name; /* of its files */
    const char *title;
    const char *caption;
    enum chart_kind kind;
    struct axis x;
    struct axis y;
    enum guide guide;
    unsigned columns; /* of panels; 0 for up to three */

    const char *across; /* cases that lack this parameter are left out; may be NULL */
    const char *series; /* may be NULL */
    bool (*accepts)(const json_t *one_case); /* NULL for all */

    const char *metric; /* drawn with its interval, unless there is a `plot` */
    void (*plot)(struct chart *chart, const struct plotted_case *plotted);
};

/* It has no panel if the cases give the figure nothing to show. */
struct chart figure_chart(const struct figure *figure, const json_t *cases);

/* The parameters that it takes to tell the cases apart, as a new object. */
json_t *naming_parameters(const json_t *cases);

/* A case by those, less two that may be NULL: "tree, workers=2". Free it. */
char *describe_case(const json_t *one_case, const json_t *keys, const char *not_this,
                    const char *nor_this);

static inline struct point point_of(struct estimate estimate)
{
    return (struct point){estimate.median, estimate.low, estimate.high};
}

/* One piece of a stacked bar. Lists end in a NULL label. */
struct part {
    const char *label;
    const char *keys[8]; /* added up */
    const char *rest_of; /* or else what the parts before it leave of this metric */
};

/* Stacks the parts of a case on its row: their means over the samples, divided by that of `whole`
 * unless that is NULL. Means, because medians would not add up. */
void plot_parts(struct chart *chart, const struct plotted_case *plotted, const struct part *parts,
                const char *whole);

void plot_waste(struct chart *chart, const struct plotted_case *plotted);

#define WASTE_FIGURE(file_name)                                                                   \
    {                                                                                             \
        .name = (file_name), .title = "Where the used bytes went",                                \
        .caption = "The share of the used bytes that holds no copied object, over all pauses. "   \
                   "The rest of each bar, up to 100%, is the copied bytes.",                      \
        .kind = CHART_SEGMENTS, .x = {"% of used bytes", SCALE_LINEAR, 0.01}, .plot = plot_waste, \
    }

/* For cases that have a profile of their graph (workloads/graph_profile.h). */
void plot_ideal_parallelism(struct chart *chart, const struct plotted_case *plotted);

#define IDEAL_PARALLELISM_FIGURE(file_name)                                                  \
    {                                                                                        \
        .name = (file_name), .title = "Ideal parallelism: a bound, not a measurement",       \
        .caption =                                                                           \
            "The speed-up that the graph allows if every object costs the same and sharing " \
            "costs nothing (Barabash and Petrank). A wide graph lies on the diagonal.",      \
        .kind = CHART_LINES, .series = "shape", .x = {"workers", SCALE_DOUBLING},            \
        .y = {"bound on the speed-up", SCALE_LOG}, .guide = GUIDE_IDEAL,                     \
        .plot = plot_ideal_parallelism,                                                      \
    }

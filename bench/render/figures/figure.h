/*
 * A figure declares how to draw a benchmark's cases. One parameter runs along its x axis and one
 * makes its series. Every other parameter that varies makes panels, so any sweep can be drawn.
 * Cases from several results are told apart by their `source`.
 */
#pragma once

#include "model/case.h"
#include "render/figures/chart.h"

enum chart_kind {
    CHART_BARS,     /* clusters of bars over named categories */
    CHART_LINES,    /* points joined in order of x */
    CHART_SCATTER,  /* points, on equal axes */
    CHART_SEGMENTS, /* horizontal bars from `low` to `high`, on named rows */
};

enum scale {
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_DOUBLING,
    SCALE_SIGNED_PERCENT, /* linear about zero, logarithmic far from it */
};

/* A dashed reference line. */
enum guide { GUIDE_NONE, GUIDE_ZERO, GUIDE_ONE, GUIDE_IDEAL /* y = x */ };

struct axis {
    const char *label;
    enum scale scale;
    double unit; /* values are divided by it; 0 for 1 */
};

/* One case, and the position that the figure gives it. */
struct plotted_case {
    const struct figure *figure;
    const struct bench_case *one_case;
    struct position position;
    const char *name;             /* all that sets it apart from the figure's other cases */
    size_t index;                 /* among them */
    const struct params *varying; /* their naming_parameters() */
};

struct figure {
    const char *name; /* of its files */
    const char *title;
    const char *caption;
    const char *reading; /* what it shows; NULL to work that out from its points */
    enum chart_kind kind;
    struct axis x;
    struct axis y;
    enum guide guide;
    unsigned columns;       /* of panels; 0 for up to three */
    bool has_separate_axes; /* for panels that are not to be compared with each other */
    bool leads_high;  /* the series to name is the highest, as with speeds; otherwise the lowest */
    bool is_timeline; /* x is the course of a run or of a pause, and no swept parameter */
    double longest_whisker; /* if its plot cuts them off: at this many times the value */
    const char *reference;  /* the series that the others try to follow; may be NULL */

    const struct parameter *across;  /* cases that lack it are left out; may be NULL */
    const struct parameter *series;  /* may be NULL */
    const struct parameter *ignored; /* never names a case or a panel; may be NULL */
    const struct parameter
        *subject;            /* makes panels, but what only follows it does not; may be NULL */
    bool across_sets_others; /* a parameter that only follows `across` makes no panel */
    bool (*accepts)(const struct bench_case *one_case); /* NULL for all */

    const struct metric *metric; /* drawn with its interval, unless there is a `plot` */
    void (*plot)(struct chart *chart, const struct plotted_case *plotted);
};

/* It has no panel if the cases give the figure nothing to show. */
struct chart figure_chart(const struct figure *figure, const struct cases *cases);

/* The parameters that it takes to tell the cases apart, for describe_case(). */
struct params naming_parameters(const struct cases *cases);

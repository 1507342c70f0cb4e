/* The commands that draw one panel, within margins that are already set. */
#pragma once

#include "render/figures/figure.h"

/* More rows than this get thinner, and only some of them a label. */
enum { MAX_LABELLED_ROWS = 40 };

enum { MAX_LABELLED_TICKS = 12, MAX_MARKED_POINTS = 24 };

struct bounds {
    double min;
    double max;
};

/* The ends of a panel's axes, in their units. */
struct ranges {
    struct bounds x;
    struct bounds y;
};

static inline bool is_logarithmic(const struct axis *axis)
{
    return axis->scale == SCALE_LOG || axis->scale == SCALE_DOUBLING;
}

/*
 * Text as a gnuplot string that stays text. Single quotes are the only place where gnuplot does not
 * run `commands`, and the terminals are `noenhanced`.
 */
void write_quoted(FILE *file, const char *text);

/* Panels of one quantity have the same ranges, on whichever page they are. */
bool share_axes(const struct figure *figure, const struct panel *a, const struct panel *b);

struct ranges panel_ranges(const struct figure *figure, const struct chart *chart,
                           const struct panel *panel);

/* The parts of a panel that look alike in every style. An axis is named 'x' or 'y'. */
void write_scale(FILE *file, char name, const struct axis *axis, struct bounds range);
void write_named_ticks(FILE *file, char axis, const struct ticks *ticks);
void write_marks(FILE *file, const struct ticks *marks, int font_size);
void write_limit(FILE *file, const struct panel *panel);
const char *guide_function(enum guide guide);

/* As $seriesBLOCK, with the columns x, y, low and high. */
void write_data(FILE *file, const struct figure *figure, size_t block, const struct series *series);
bool has_intervals(const struct series *series);

void write_panel(FILE *file, const struct figure *figure, const struct chart *chart,
                 const struct panel *panel);

/* An empty plot that holds the key for all panels. */
void write_legend(FILE *file, const struct figure *figure, const struct chart *chart);

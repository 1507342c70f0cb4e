/* The commands that draw one panel, within margins that are already set. */
#pragma once

#include "render/figures/figure.h"

/* More rows than this get thinner, and only some of them a label. */
enum { MAX_LABELLED_ROWS = 40 };

/*
 * Text as a gnuplot string that stays text. Single quotes are the only place where gnuplot does not
 * run `commands`, and the terminals are `noenhanced`.
 */
void write_quoted(FILE *file, const char *text);

/* Panels of one quantity have the same ranges, on whichever page they are. */
bool share_axes(const struct figure *figure, const struct panel *a, const struct panel *b);

/* Their scales, ranges, ticks and labels, but not the names of rows. */
void write_axes(FILE *file, const struct figure *figure, const struct chart *chart,
                const struct panel *panel);

void write_panel(FILE *file, const struct figure *figure, const struct chart *chart,
                 const struct panel *panel);

/* An empty plot that holds the key for all panels. */
void write_legend(FILE *file, const struct figure *figure, const struct chart *chart);

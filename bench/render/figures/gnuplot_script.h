/* A chart as a gnuplot script that carries its data, and runs on its own. */
#pragma once

#include "render/figures/figure.h"

/* How many scripts the chart's panels take. */
size_t script_pages(const struct figure *figure, const struct chart *chart);
size_t panels_per_page(const struct figure *figure);

/* It draws NAME.svg, or what its variable `format` says. `name` must be ours, not a user's. */
void write_script(FILE *file, const char *name, const struct figure *figure,
                  const struct chart *chart, size_t number);

/* A chart as a gnuplot script for print: one column wide, with no title, and legible in grey. */
#pragma once

#include "render/figures/figure.h"

/* As script_pages() and write_script(). */
size_t paper_script_pages(const struct figure *figure, const struct chart *chart);
void write_paper_script(FILE *file, const char *name, const struct figure *figure,
                        const struct chart *chart, size_t page);

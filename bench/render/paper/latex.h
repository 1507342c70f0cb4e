/* Floats to \input, which need graphicx and booktabs. Each `name` must be ours, not a user's. */
#pragma once

#include "render/table.h"

/* It includes figures/NAME.pdf, from the folder that the document names in \evacbenchdir. */
void print_latex_figure(FILE *file, const char *name, const char *caption);

/* A long table becomes several floats. */
void print_latex_table(FILE *file, const char *name, const struct table *table);

/* A two-column document that shows the files, which are given without their ".tex". */
void print_latex_index(FILE *file, const struct texts *files);

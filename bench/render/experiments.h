/* The `experiments` of a result, as text and as a page. Only what the result stores is shown. */
#pragma once

#include "render/gallery.h"

/* Each experiment, and then a table of the verdicts. */
void print_experiments(FILE *file, const json_t *result, void (*print)(FILE *, const json_t *));

/* That table, and for each experiment a section with its figure. `number` tells results apart. */
void write_experiments(struct gallery *gallery, const json_t *result, size_t number);

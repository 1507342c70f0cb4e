/* The `experiments` of a result, as text and as a page. Only what the result stores is shown. */
#pragma once

#include "model/result.h"
#include "render/gallery.h"
#include "render/table.h"

/* Each experiment, and then a table of the verdicts. */
void print_experiments(FILE *file, const struct result *result, table_printer *print);

/* That table, and for each experiment a section with its figure. `number` tells results apart. */
void write_experiments(struct gallery *gallery, const struct result *result, size_t number);

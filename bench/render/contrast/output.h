/* A contrast as tables, and in the formats of `compare`. */
#pragma once

#include "model/contrast.h"
#include "render/comparison_output.h"
#include "render/table.h"

/* Its findings, after a line that says why, if nobody asked for it. The caller frees the items. */
struct findings contrast_opening(const struct contrast *contrast);

/* One for each benchmark: a row for each pair, and one for each mean. */
void print_contrast_tables(FILE *file, const struct contrast *contrast, table_printer *print);

/* It has no rows: the count of each verdict is its title, and the rest are notes. */
struct table contrast_summary(const struct contrast *contrast);

void print_contrast(FILE *file, const struct contrast *contrast, enum comparison_format format);

/* For two results that differ in one parameter. Only JSON has a comparison that judged nothing. */
void print_comparison_and_contrast(FILE *file, const struct comparison *comparison,
                                   const struct contrast *contrast, enum comparison_format format);

/* The columns of a table, for the files that print one. */
#pragma once

#include "render/table.h"

struct printed_column {
    size_t index; /* among the headings */
    int width;
    bool is_numeric;
};

struct printed_columns {
    VECTOR_MEMBERS(struct printed_column);
};

/* Those that are not empty, each as wide as its widest text. */
struct printed_columns columns_of(const struct table *table);

/* "-" if it is not set. */
const char *cell_of(const struct texts *row, const struct printed_column *column);

/* A benchmark's cases as a table. */
#pragma once

#include "render/table.h"

/* Puts the parameters that all the cases share into the subtitle. Returns the others' keys, new. */
json_t *table_set_shared_parameters(json_t *table, const json_t *cases);

/* A new row, borrowed, that names a case by those others. */
json_t *table_add_case_row(json_t *table, const json_t *one_case, const json_t *varying);

/* A row for each case. */
json_t *case_table(const struct benchmark *benchmark, const json_t *cases);

/* One table for each benchmark that has cases. */
void print_case_tables(FILE *file, const json_t *cases, void (*print)(FILE *, const json_t *));

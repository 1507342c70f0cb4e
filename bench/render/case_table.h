/* A benchmark's cases as a table. */
#pragma once

#include "model/case.h"
#include "render/table.h"

/* Puts the parameters that all the cases share into the subtitle. Returns those that vary. */
struct params table_set_shared_parameters(struct table *table, const struct cases *cases);

/* Adds a row that names the case by the `varying` parameters. */
void table_add_case_row(struct table *table, const struct bench_case *one_case,
                        const struct params *varying);

/* A row for each case. */
struct table case_table(const struct benchmark *benchmark, const struct cases *cases);

/* The same for counted cases. */
struct table count_table(const struct benchmark *benchmark, const struct cases *cases);

/* For each benchmark, a table of its timed cases and one of its counted ones, if it has any. */
void print_case_tables(FILE *file, const struct cases *cases, table_printer *print);

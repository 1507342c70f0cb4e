/* The cost models' scores, as cells of a benchmark's table. */
#pragma once

#include "model/case.h"

/* Adds to the last row each model's median error, and the best of them. */
void add_score_cells(const struct bench_case *one_case, struct table *table);

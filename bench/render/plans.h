/* What a run would do: its cases, and where its workers and memory would go. */
#pragma once

#include "model/case.h"

/* A line for each planned case, with the memory that it needs. */
void print_planned_cases(const struct cases *cases);

/* The machine, and the placement that `workers`, `placement` and `memory` give on it. */
void print_placement(const struct machine *machine, const struct params *params);

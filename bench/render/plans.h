/* What a run would do: its cases, and where its workers and memory would go. */
#pragma once

#include "model/case.h"

/* A line for each planned case, with the memory that it needs. */
void print_planned_cases(const struct cases *cases, const struct machine *machine);

/* Its counts, its kinds of core and its limits. */
void print_machine(const struct machine *machine);

/* The placement that `workers`, `placement` and `memory` give. */
void print_placement(const struct topology *topology, const struct params *params);

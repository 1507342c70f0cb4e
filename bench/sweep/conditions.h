/* What can spoil a measurement without failing it. Each is recorded, and said once. */
#pragma once

#include "model/benchmark.h"

/* Before a run: about the machine, the build and the planned cases. */
void warn_of_conditions(json_t *result, const struct machine *machine);

/* After it, about each measured case. */
void warn_of_outcome(json_t *result, json_t *one_case);

/* What can spoil a measurement without failing it. Each is recorded, and said once. */
#pragma once

#include "model/result.h"

/* Before a run: about the machine, the build and the planned cases. */
void warn_of_conditions(struct result *result, const struct machine *machine);

/* After it, about each measured case. */
void warn_of_outcome(struct result *result, struct bench_case *one_case);

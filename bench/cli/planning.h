/* What the commands that measure, `run` and `ab`, read from their options alike. */
#pragma once

#include "cli/arguments.h"

/* A new result with the planned cases, or NULL. The operands from `first` on are benchmarks. */
json_t *plan_result(const struct arguments *arguments, size_t first, const struct machine *machine,
                    struct evac_error *error);

/* For --dry-run. */
void print_plan(const json_t *result);

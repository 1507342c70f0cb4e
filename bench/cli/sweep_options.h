/* The options that the measuring commands share: which cases to run, and where to save them. */
#pragma once

#include "cli/arguments.h"
#include "results/run_files.h"

/* A new result with the planned cases, or NULL. The operands from `first` on are benchmarks. */
struct result *plan_result(const struct arguments *arguments, size_t first,
                           const struct machine *machine, struct evac_error *error);

/* `output` may be NULL. Under --resume, the result takes in what was measured before. */
bool open_run_files(const struct arguments *arguments, const char *output, struct result *result,
                    struct run_files *files, struct evac_error *error);

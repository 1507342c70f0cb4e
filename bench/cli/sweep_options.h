/* The options that the measuring commands share: which cases to run, and where to save them. */
#pragma once

#include "cli/arguments.h"
#include "results/run_files.h"
#include "sweep/sweep.h"

/* A new result with the planned cases, or NULL. The operands are benchmarks. */
struct result *plan_result(const struct arguments *arguments, const struct machine *machine,
                           struct evac_error *error);

/* Its three steps. The arguments supply the request's parameters and options. */
struct result *start_result(const struct arguments *arguments, const struct machine *machine);
bool plan_cases(const struct arguments *arguments, struct sweep_request request,
                const struct machine *machine, struct cases *cases, struct evac_error *error);
bool take_given_shard(const struct arguments *arguments, struct result *result,
                      struct evac_error *error);

/* `output` may be NULL. Under --resume, the result takes in what was measured before. */
bool open_run_files(const struct arguments *arguments, const char *output, struct result *result,
                    struct run_files *files, struct evac_error *error);

/* Saving a run's result: now and then while it measures, and at its end. */
#pragma once

#include "results/run_files.h"
#include "sweep/runner.h"

/* run_cases(), which a signal can interrupt, with checkpoints if the output is a file. */
enum exit_status run_with_checkpoints(struct result *result, struct run_options options,
                                      const struct machine *machine, struct run_files *files,
                                      struct evac_error *error);

/*
 * Saves the result of a run that ended with `status`, if it has an output, and returns the status
 * to exit with. Call it before printing: the tables may go into a pipe whose reader has left.
 */
enum exit_status save_run(struct run_files *files, const struct result *result,
                          enum exit_status status, struct evac_error *error);

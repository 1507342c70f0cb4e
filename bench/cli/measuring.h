/* What `run` and `reproduce` do alike with their planned cases. */
#pragma once

#include "cli/arguments.h"
#include "results/run_files.h"

/* `output` may be NULL. Under --resume, the result takes in what was measured before. */
bool open_run_files(const struct arguments *arguments, const char *output, json_t *result,
                    struct run_files *files, struct evac_error *error);

/* It saves before its caller prints: the tables may be going into a pipe whose reader has left. */
enum exit_status measure_and_save(const struct arguments *arguments, const struct machine *machine,
                                  json_t *result, struct run_files *files,
                                  struct evac_error *error);

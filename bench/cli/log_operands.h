/* GC logs among the operands of `compare` and `report`, and --from and --to. */
#pragma once

#include "cli/arguments.h"
#include "import/stops/window.h"
#include "model/result.h"

#define WINDOW_OPTIONS OPTION_FROM, OPTION_TO

bool read_window(const struct arguments *arguments, struct log_window *window,
                 struct evac_error *error);

/* As load_results(), but a GC log becomes the result that `replay` would make of it. */
bool load_results_and_logs(const struct arguments *arguments, const struct texts *paths,
                           struct results *results, struct texts *skipped,
                           struct evac_error *error);

/* For a path that must come to exactly one result. NULL on error. */
struct result *load_result_or_log(const struct arguments *arguments, const char *path,
                                  struct evac_error *error);

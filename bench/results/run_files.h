/*
 * Where a run's result goes. Only a finished run replaces a file. One that is cut short goes to the
 * output's name if that is free, or else beside it as NAME.partial.json, and can be resumed from
 * there.
 */
#pragma once

#include "model/result.h"

struct run_files {
    const char *output;
    const char *unfinished;
    bool owns_unfinished; /* this run wrote it, or has taken in all that it holds */
};

/* With `resume`, gives the result's planned cases what an earlier run of the same sweep measured.
 */
bool run_files_open(struct run_files *files, const char *output, bool resume, struct result *result,
                    struct evac_error *error);

/* To `output` if the result is complete, or else to `unfinished`. */
bool run_files_save(struct run_files *files, const struct result *result, struct evac_error *error);

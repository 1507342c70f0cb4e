/* `run --profile`: the check before the run, and the tables after it. */
#pragma once

#include "model/result.h"

/* NAME.profile beside the result file NAME.json. `output` may be NULL, or a stream. */
const char *profile_folder_for(const char *output);

/* Finds out whether perf works here, and marks the result as profiled. */
bool prepare_profile(struct result *result, struct evac_error *error);

/* For each case, the functions with the most samples over all its forks. */
bool print_profiles(FILE *file, const struct cases *cases, const char *folder,
                    struct evac_error *error);

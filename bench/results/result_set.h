/* Result files, loaded for showing or comparing. */
#pragma once

#include "base/support.h"

/*
 * An array of results, each with a `source`: its label, or else its file's name, made unique. A
 * folder stands for the JSON files in it, the shards of one sweep become one result, and the two
 * sides of an A/B run become two. NULL on error.
 */
json_t *load_results(const json_t *paths, struct evac_error *error);

/* For a path that must come to exactly one result. */
json_t *load_one_result(const char *path, struct evac_error *error);

/* A new array of all their cases. Each gets its result's `host` and, if there are several,
 * `source`. */
json_t *gather_cases(json_t *results);

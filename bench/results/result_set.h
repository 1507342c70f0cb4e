/* Result files, loaded for showing or comparing. */
#pragma once

#include "model/result.h"

/*
 * Fills `results`, which starts empty; free its items. Each result has a `source`: its label, or
 * else its file's name, made unique. A folder stands for the JSON files in it, the shards of one
 * sweep become one result, and the two sides of an A/B run become two.
 *
 * With `skipped`, a folder may be a history that has grown over time: its files may be compressed
 * or in subfolders, and one that cannot be read only adds its error there.
 */
bool load_results(const struct texts *paths, struct results *results, struct texts *skipped,
                  struct evac_error *error);

/* The note on a comparison that was joined from the shards of an A/B run. */
#define SHARDS_POOLED_APART "Each shard has pools of its own. 'compare FOLDER' pools them together."

/* For a path that must come to exactly one result. NULL on error. */
struct result *load_one_result(const char *path, struct evac_error *error);

/* A new list of all their cases. Each gets its result's `host` and, if there are several,
 * `source`. */
struct cases gather_cases(const struct results *results);

/* Several result files, loaded for showing or comparing. */
#pragma once

#include "harness/support.h"

/* An array of results, each with a `source`: a name for it that no other has. NULL on error. */
json_t *load_results(const json_t *paths, struct evac_error *error);

/* A comparison for people, for pull requests and for scripts. */
#pragma once

#include "analysis/comparison.h"

/* The values of --format. */
struct name comparison_formats(size_t index);

void print_comparison(FILE *file, const struct comparison *comparison, const char *format);

/* A new object. */
json_t *comparison_to_json(const struct comparison *comparison);

/* A comparison for people, for pull requests and for scripts. */
#pragma once

#include "model/comparison.h"

/* The values of --format. */
enum comparison_format { COMPARISON_TEXT, COMPARISON_MARKDOWN, COMPARISON_JSON };
extern const struct choices comparison_formats;

void print_comparison(FILE *file, const struct comparison *comparison,
                      enum comparison_format format);

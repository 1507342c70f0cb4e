/* A comparison or a contrast as JSON, for `--format json`. */
#pragma once

#include "model/contrast.h"
#include "model/logs/log_comparison.h"

/* `contrast`, which may be NULL, pairs cases that the comparison has as missing. */
void comparison_write(FILE *file, const struct comparison *comparison,
                      const struct contrast *contrast, const struct findings *findings);

void contrast_write(FILE *file, const struct contrast *contrast, const struct findings *findings);
void log_comparison_write(FILE *file, const struct log_comparison *comparison);

/* A comparison as JSON, for `--format json`. */
#pragma once

#include "model/comparison.h"

void comparison_write(FILE *file, const struct comparison *comparison);

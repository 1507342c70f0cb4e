/* From runs to a series for each case: one value for each commit, and its variance. */
#pragma once

#include "analysis/verdict.h"
#include "model/trend/trend.h"

/* Sets the trend's hosts and series. A series has two points or more. */
void collect_series(const struct gate *gate, struct trend *trend);

/* Where the points end that share the base of the one at `start`. Only they can be compared. */
size_t end_of_base(const struct trend_series *series, size_t start);

/* Sets one GC log against another. docs/stops.md has the method. */
#pragma once

#include "model/logs/log_comparison.h"

/* Whether there are cases, and each has its stops. */
bool are_logged(const struct cases *cases);

/* Each side's runs are taken together. The comparison lasts until the program exits. */
const struct log_comparison *compare_logs(const struct cases sides[SIDES],
                                          const char *const names[SIDES], double threshold);

/* Whether the share of time stopped, or a percentile, surely rose. */
bool stops_got_worse(const struct log_comparison *comparison);

/* A ratio as "-12%", "+250%" or "x14"; NULL for NaN. */
const char *show_change(double ratio);

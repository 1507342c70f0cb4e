/* The metrics that `report --metric` asks for, checked against what the results hold. */
#pragma once

#include "model/result.h"

struct metrics {
    VECTOR_MEMBERS(const struct metric *);
};

/* From a comma list of keys, which may be NULL. Some case must have a value of each. */
bool choose_metrics(const char *list, const struct results *results, struct metrics *metrics,
                    struct evac_error *error);

/* What it means, for an engine's own counter too. NULL if this build does not know. */
const char *metric_help(const struct metric *metric);

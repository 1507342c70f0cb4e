/* The trend by commit of a set of results: its steps, and the commits that they are due to. */
#pragma once

#include "analysis/verdict.h"
#include "model/trend/trend.h"

/* Below the gate's, so that a change of the size that the gate is set to is found every time. */
#define TREND_GATE  \
    ((struct gate){ \
        .threshold = 0.02, .count_threshold = 0.005, .min_time_ns = DEFAULT_GATE.min_time_ns})

/* NULL unless several files hold three commits or more, and some case can be followed. */
struct trend *find_trend(const struct gate *gate, const struct results *results);

/*
 * A counted case runs under Callgrind, which counts the instructions of its timed part and
 * simulates caches and a branch predictor. It has no times.
 */
#pragma once

#include "model/benchmark.h"

/* It is absent from the `params` of a timed case. */
extern const struct parameter instrument_parameter;

/* In a timed case, `instructions` comes from the hardware counters. */
extern const struct metric instructions_metric, instructions_per_object_metric,
    simulated_l1_cache_misses_metric, simulated_ll_cache_misses_metric,
    simulated_branch_mispredictions_metric;

/* They take the place of the benchmark's columns. */
extern const struct column counted_columns[];

/* Goes wherever counts are shown. */
#define LIMITS_OF_COUNTING                                                                       \
    "Instructions are not time: counting cannot see prefetching, contention or parallel speed, " \
    "and its cache misses and mispredictions are simulated."

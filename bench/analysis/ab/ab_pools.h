/*
 * Pools: timed cases that are judged together, by the geometric mean of their ratios. A shift that
 * is too small to see in any one case shows in the mean of many.
 */
#pragma once

#include "analysis/ab/ab_tests.h"

/* For each group and metric: a pool of each engine's cases, and one of all. Each has two or more.
 */
void plan_pools(struct ab_tests *tests);
void release_pools(struct ab_tests *tests);

/* Of the members that could be compared so far. `missing` unless there are two. */
struct pooled_judgement judge_pool(const struct pool_test *pool, double level);

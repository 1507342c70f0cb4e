/*
 * The geometric mean of several pairs' ratios.
 *
 * The forks of one round share the machine's state, so the pairs' errors are not independent, and
 * more pairs need not average them away. The interval therefore comes from how the mean of a whole
 * round varies between rounds. It is of these cases, and says nothing of others.
 */
#pragma once

#include "model/comparison.h"

/* The cases' geometric mean in each round that all of them took part in: a fork of each. */
struct numbers round_means(const struct cases *cases, const struct metric *metric);

/* Pairs without a ratio are left out. All have one metric and one pairing. */
struct estimate mean_ratio(const struct judgement *pairs, size_t count, double level);

/* The geometric mean of one side's medians, with an interval from the rounds too. */
struct estimate mean_size(const struct judgement *pairs, size_t count, enum side side);

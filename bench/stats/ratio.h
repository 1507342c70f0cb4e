/*
 * How many times larger one set of measurements is than another.
 *
 * Machine noise multiplies and has a long tail, so both estimates are 20% trimmed means of
 * logarithms. The intervals are Yuen's (Biometrika 1974) and Tukey and McLaughlin's (Sankhya 1963),
 * and hold the true ratio except with probability `level`.
 */
#pragma once

#include <stddef.h>

/* Stands in for 0, so that a count which leaves 0 has grown by more than any threshold. */
#define NEXT_TO_NOTHING 1e-9

/* The bounds are NaN if a side has only one value; so is `value` if it has none. */
struct ratio {
    double value;
    double low;
    double high;
};

/* The centre that these ratios are of. */
double typical_value(const double *values, size_t count);

struct ratio ratio_of_groups(const double *base, size_t base_count, const double *changed,
                             size_t changed_count, double level);

/* Sums for a least-squares slope of log(y) on log(x) that several groups share, each at its own
 * level. */
struct slope {
    double products;
    double squares;
};

void slope_add_group(struct slope *slope, const double *x, const double *y, size_t count);

/* For measurements taken in pairs, in which drift cancels. */
struct ratio ratio_of_pairs(const double *base, const double *changed, size_t count, double level);

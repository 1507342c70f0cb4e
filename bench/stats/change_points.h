/*
 * Where the level of a noisy series changes, by PELT (Killick, Fearnhead and Eckley, JASA 2012),
 * with a normal likelihood and a known variance for each value.
 */
#pragma once

#include "stats/estimate.h"

#define CHANGE_POINT_METHOD "PELT"

struct observation {
    double value;
    double variance;
};

struct observations {
    VECTOR_MEMBERS(struct observation);
};

struct indices {
    VECTOR_MEMBERS(size_t);
};

/* The weighted mean of the values from `start` up to `end`. */
struct observation segment_mean(const struct observations *series, size_t start, size_t end);

/*
 * The segments that minimise the sum of squared standardised residuals, plus `penalty` for each
 * change. Returns their starts, and then the length of the series. Variances must be positive.
 */
struct indices find_segments(const struct observations *series, double penalty);

/*
 * The variance that each value needs, beyond its own, to explain these differences between
 * neighbours. It is Paule and Mandel's estimate, from the smallest three quarters alone, so that
 * steps and outliers do not count. 0 if there are fewer than two.
 */
double excess_variance(const struct observations *differences);

/* Minus twice the log-likelihood, less a constant. The tails are heavy: Student's, of freedom 4. */
double robust_deviance(struct observation measured, double level);

/* A change point's 95% confidence set: the places whose deviance is within this of the least
 * (Siegmund, International Statistical Review 1988). */
#define CHANGE_POINT_DEVIANCE 7.35

/* The slope from 0 to `steepest` of a line through the origin, by least absolute deviations. */
double robust_slope(const struct numbers *x, const struct numbers *y, double steepest);

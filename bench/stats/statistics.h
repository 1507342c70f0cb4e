#pragma once

#include <stddef.h>

/* NaN throughout if there is nothing to go on; in the last three if there is one value. */
struct estimate {
    double median;
    double low;
    double high;
    double coverage; /* the chance that such an interval holds the true median */
};

void sort_values(double *values, size_t count);

/* Both sort the values. Quantiles interpolate between neighbours; NaN if there are no values. */
double quantile(double *values, size_t count, double share);

/*
 * The narrowest pair of order statistics that covers the median at 95%, which assumes nothing of
 * the distribution. Fewer than six values cannot reach that, and give their whole range.
 */
struct estimate estimate_median(double *values, size_t count);

/* The chance of at most `heads` in `tosses` of a fair coin. */
double binomial_tail(size_t heads, size_t tosses);

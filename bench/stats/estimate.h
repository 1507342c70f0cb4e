/*
 * The statistics of every command. The size of one thing is estimated by its median, here, and the
 * ratio of two things as in ratio.h. So the same forks give the same numbers in run, compare, ab
 * and reproduce.
 */
#pragma once

#include "base/vector.h"

#include <math.h>

/* All NaN if there were no values. The last three are NaN if there were too few for an interval. */
struct estimate {
    double value;
    double low;
    double high;
    double coverage; /* the chance that such an interval holds the true value */
};

#define NO_ESTIMATE ((struct estimate){NAN, NAN, NAN, NAN})

static inline struct estimate without_interval(double value)
{
    return (struct estimate){value, NAN, NAN, NAN};
}

/* The rank, from 1, of a percentile among so many values. */
static inline size_t nearest_rank(size_t percent, size_t count)
{
    return divide_up(percent * count, 100);
}

/* These sort the values. */
void sort_numbers(struct numbers *values);

/* Interpolates between neighbours. NaN if there are no values. */
double quantile(struct numbers *values, double share);

/*
 * The interval is the narrowest pair of order statistics that covers the median at 95%, which
 * assumes nothing of the distribution. Fewer than six values cannot reach that, and give their
 * whole range.
 */
struct estimate estimate_median(struct numbers *values);

/*
 * Estimates from one series of values, such as a log's pauses. Neighbours in a series are alike, so
 * its errors come from resampling whole blocks of them (Carlstein, Annals of Statistics 1986).
 */
#pragma once

#include "stats/estimate.h"

struct series_estimate {
    double value;
    double variance; /* of its logarithm; NaN if the series is too short to tell */
    double freedom;
};

/* The sum of `over` divided by that of `under`, which has as many values. */
struct series_estimate series_quotient(const struct numbers *over, const struct numbers *under);

/* By nearest rank. */
struct series_estimate series_percentile(const struct numbers *values, size_t percent);

/* For two independent series. The interval misses with probability `level`. */
struct estimate ratio_of_series(struct series_estimate over, struct series_estimate under,
                                double level);

/*
 * How many times larger one set of measurements is than another.
 *
 * Machine noise multiplies and has a long tail, so both estimates are 20% trimmed means of
 * logarithms. The intervals are Yuen's (Biometrika 1974) and Tukey and McLaughlin's (Sankhya 1963),
 * and miss the true ratio with probability `level`.
 */
#pragma once

#include "stats/estimate.h"

/* The level of a ratio that describes a result, and raises no alarm. */
#define DESCRIPTIVE_LEVEL 0.05

/* Stands in for 0, so that a count which rises from 0 has grown by more than any threshold. */
#define NEXT_TO_NOTHING 1e-9

/* For independent measurements. */
struct estimate ratio_of_groups(const struct numbers *over, const struct numbers *under,
                                double level);

/*
 * For measurements taken in pairs, in which drift cancels. Those without a partner are left out.
 * `under` is NULL if `over` holds the pairs' ratios.
 */
struct estimate ratio_of_pairs(const struct numbers *over, const struct numbers *under,
                               double level);

/* That estimate alone, from the pairs' ratios. */
double trimmed_geometric_mean(const struct numbers *ratios);

/* As the first two, without the logarithms, for amounts that must add up. */
struct estimate difference_of_groups(const struct numbers *after, const struct numbers *before,
                                     double level);
struct estimate difference_of_pairs(const struct numbers *after, const struct numbers *before,
                                    double level);

/* Sums for the geometric mean of several such ratios, whose errors are independent. */
struct ratio_pool {
    double ratios;
    double variance;
    double squares_over_freedom;
};

void pool_add_pairs(struct ratio_pool *pool, const struct numbers *over,
                    const struct numbers *under);

/* Around `mean`, with Satterthwaite's degrees of freedom. */
struct estimate pooled_interval(const struct ratio_pool *pool, double mean, double level);

/*
 * The same for sets of pairs' ratios that differ in size. A few pairs can agree by chance, so a
 * set's variance is raised towards that of all the sets (Smyth's moderation, 2004), never lowered.
 */
struct estimate mean_of_ratio_sets(const struct numbers *sets, size_t count, double level);

/* Sums for a least-squares slope of log(y) on log(x), shared by groups with separate intercepts. */
struct slope {
    double products;
    double squares;
};

void slope_add_group(struct slope *slope, const struct numbers *x, const struct numbers *y);

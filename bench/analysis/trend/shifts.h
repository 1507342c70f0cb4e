/* The changes of level in one series. */
#pragma once

#include "model/trend/trend.h"

struct located_shift {
    struct shift shift;
    /* For each commit: twice the log-likelihood lost by putting the shift there, and not at
     * the likeliest commit. Free it. */
    double *deviance;
    size_t likely_commits; /* in the confidence set that follows from that */
};

struct located_shifts {
    VECTOR_MEMBERS(struct located_shift);
};

/* Fits the series' levels, and appends its shifts. `level` is the chance of a false one at any one
 * place. */
void find_shifts(struct trend_series *series, size_t commits, double level,
                 struct located_shifts *shifts);

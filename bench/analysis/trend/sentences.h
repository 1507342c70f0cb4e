/* A trend in words. */
#pragma once

#include "model/trend/trend.h"

/* Sets its findings, the steps first, and adds to its notes. */
void describe_trend(struct trend *trend);

/* "+5.1% (+4.2% to +6.0%)". */
const char *say_change(struct estimate ratio);

/* "a1b2c3", or git's "a1b2c3..d4e5f6" if it may be any of several commits. */
const char *say_range(const struct trend *trend, const struct step *step);

/* Whether the point is an outlier by the threshold or more. */
bool stands_out(const struct trend_series *series, const struct trend_point *point);

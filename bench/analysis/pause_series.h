/* What the pauses of a policy-driven run add up to. */
#pragma once

#include "model/case.h"

extern const struct metric missed_fraction_metric, p99_pause_ns_metric, pauses_metric,
    gc_time_fraction_metric, full_pauses_metric;

/* Gives the case's summary each of those: the median over its forks. */
void summarise_series(struct bench_case *one_case);

/* Minimum mutator utilisation: the least share that the mutator has of any window of that length,
 * given one fork's pauses. NaN if the run is shorter than the window. */
double series_utilisation(const struct samples *pauses, double window_ns);

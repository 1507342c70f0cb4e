/* What a fork's pauses add up to, on the clock of the closed loop. */
#pragma once

#include "base/support.h"
#include "stats/statistics.h"

/* One fork's samples, in order. */
struct pause_series {
    const json_t *params;
    json_t *samples;
};

/* Over the case's forks. */
struct estimate estimate_over_forks(const json_t *one_case,
                                    double (*measure)(struct pause_series series));

/* Its `samples` is a new array. */
struct pause_series series_of_fork(const json_t *one_case, uint64_t fork);

double series_count(struct pause_series series);
double series_missed_fraction(struct pause_series series);
double series_p99_ns(struct pause_series series);

double series_gc_time_fraction(struct pause_series series);
double series_full_pauses(struct pause_series series);

/* The least share that the mutator has of any window of that length; NaN if the run is shorter. */
double series_utilisation(struct pause_series series, double window_ns);

/*
 * Allowing for a machine that was faster in one run than in the other.
 *
 * The forks of a run may all run while the host is slow, or fast, and then agree closely on the
 * wrong value. The reference loop that is timed beside each sample shows the host's speed. A case's
 * sensitivity to it is at least the slope of its times on the loop's within each run, since noise
 * flattens a slope, and at most 1. The ratio is corrected for the lower bound, and its interval is
 * widened to hold for the upper one too.
 */
#pragma once

#include "model/comparison.h"

/* Sets the ratio and the drift, if every fork timed the loop. For a metric that grows with time,
 * `direction` is 1; for a rate, -1. */
void allow_for_drift(struct judgement *judgement, struct bench_case *const sides[SIDES],
                     double direction, double level);

/*
 * Allowing for a machine that was faster in one run than in the other.
 *
 * The forks of a run may all fall in one mood of a shared machine, and then agree closely on the
 * wrong value. The reference loop beside each sample shows the mood. How much of it reaches a case
 * is at least what the forks within each run show, since noise flattens that slope, and at most all
 * of it. The ratio is corrected by the first, and its interval stretched to hold for the second
 * too.
 */
#pragma once

#include "analysis/verdict.h"

/* For a metric that grows with time, `direction` is 1; for a rate, -1. */
void allow_for_drift(struct judgement *judgement, double direction, double level);

/* Findings on series of pauses: which cost model wins where. */
#pragma once

#include "model/case.h"
#include "model/finding.h"

/* Of one benchmark's cases. The chance of naming any false winner or loser is at most `level`. */
void find_best_models(const struct cases *cases, double level, struct findings *findings);

/* For runs under the policy: how often the pause goal was missed. */
void find_missed_goals(const struct cases *cases, double level, struct findings *findings);

/* From the samples of the score's set to its figures. */
#pragma once

#include "model/result.h"

/*
 * Gives a finished run's score its figures, and warns of what weakens them. `share_of_others` is
 * the share of the CPUs' time that others took during the run, or NaN.
 */
void conclude_score(struct result *result, double share_of_others);

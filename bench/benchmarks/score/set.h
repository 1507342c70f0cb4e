/* The cases behind a machine's score. But for the number of workers, every machine has the same. */
#pragma once

#include "model/result.h"

/* It goes up with any change to the set, to its snapshots, or to how the figures are worked out. */
enum { SCORE_VERSION = 1 };

/* Gives the result its cases, and a score without figures. Refuses an altered corpus. */
bool plan_score(struct result *result, const struct machine *machine, struct evac_error *error);

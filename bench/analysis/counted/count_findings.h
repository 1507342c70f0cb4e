/* The findings of a run's counted cases. */
#pragma once

#include "model/result.h"

/* Adds nothing if none of the cases is counted. */
void find_in_counts(const struct cases *cases, struct findings *findings);

/* Says what counting cannot see, if it went into any verdict. */
void add_limits_of_counting(const struct comparison *comparison, struct findings *findings);

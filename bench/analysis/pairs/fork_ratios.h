/* New over base within each pair of forks, which is the evidence of a paired comparison. */
#pragma once

#include "model/comparison.h"

/* Empty unless both sides measured the metric in equally many forks. Free its items. */
struct numbers fork_ratios(struct bench_case *const sides[SIDES], const struct metric *metric,
                           enum pairing pairing);

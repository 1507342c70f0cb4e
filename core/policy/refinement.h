/* With one card table, how many dirty cards refinement may leave for the pause: G1's green zone. */
#pragma once

#include "policy/facts.h"

#include <math.h>

enum { REFINEMENT_BUFFER_CARDS = 256 }; /* G1UpdateBufferSize */
#define REFINEMENT_GOAL_SHARE 0.1       /* G1RSetUpdatingPauseTimePercent */

static inline double first_refinement_target(const struct policy_config *config)
{
    return (double)config->workers * REFINEMENT_BUFFER_CARDS;
}

/* Adjusts the target so that unrefined cards take their share of the pause goal. */
static inline double next_refinement_target(const struct policy_config *config, double target,
                                            const struct pause_record *record)
{
    double logged = (double)record_or_zero(record, METRIC_LOGGED_CARDS);
    double all = logged + (double)record_or_zero(record, METRIC_REMEMBERED_CARDS);
    double logged_ns =
        (double)record_or_zero(record, METRIC_LOG_BUFFERS_NS) +
        (double)record_or_zero(record, METRIC_SCAN_HEAP_ROOTS_NS) * logged / fmax(all, 1);
    if (logged_ns > REFINEMENT_GOAL_SHARE * config->goal_ns)
        return floor(0.9 * target);
    return logged > target ? fmax(floor(1.1 * target), target + 1) : target;
}

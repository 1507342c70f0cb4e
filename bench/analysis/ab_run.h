/*
 * An A/B run. The two builds take turns on each case, a fork each in a random order, until the case
 * is decided or the time is up. Drift in the machine hits both halves of a pair, and cancels.
 *
 * Testing after every pair would raise the rate of false alarms. So a case can be decided early
 * only at twelve set numbers of pairs, which share half of its level. The test at the end has the
 * other half.
 */
#pragma once

#include "analysis/ab_child.h"
#include "analysis/gate.h"

struct ab_run {
    const char *programs[SIDES]; /* as the user gave them: see check_ab_program() */
    struct gate gate;
    uint64_t budget_ns;
    const struct params *given; /* the user's comma lists */
};

/*
 * Replaces the result's planned cases by what each side measured, and gives it its `sides` and its
 * `comparison`. On any status, it holds all the pairs that were finished.
 */
enum exit_status run_ab(const struct ab_run *run, struct result *result, struct evac_error *error);

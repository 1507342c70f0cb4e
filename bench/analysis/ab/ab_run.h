/*
 * An A/B run. The two builds take turns on each case, a fork each in a random order, until the case
 * is decided or the time is up. Drift in the machine hits both halves of a pair, and cancels.
 * Counted cases come first, and need no more than one pair.
 */
#pragma once

#include "analysis/ab/ab_child.h"
#include "analysis/gate.h"

struct ab_run {
    const char *programs[SIDES]; /* as the user gave them: see check_ab_program() */
    struct gate gate;            /* what holds for the whole run, such as --strict */
    struct gate_groups groups;   /* a case that is in several is measured once */
    const struct machine *machine;
    uint64_t budget_ns; /* for the timed cases */
};

/* Gives the planned cases the samples that suit an A/B run, and no set number of forks. */
void set_ab_efforts(const struct gate_groups *groups);

/*
 * Replaces the result's cases by what each side measured, and gives it its `sides` and its
 * `comparison`. On any status, it holds all the pairs that were finished.
 */
enum exit_status run_ab(const struct ab_run *run, struct result *result, struct evac_error *error);

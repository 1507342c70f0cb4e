/*
 * An A/B run. The two builds take turns on each case, a fork each in a random order, until the case
 * is decided or the time is up. Drift in the machine hits both halves of a pair, and cancels.
 *
 * Looking at the data again and again is a way to find what is not there. So a case is judged early
 * only at twelve set numbers of pairs, which share half of its level; the last word has the other
 * half.
 */
#pragma once

#include "analysis/comparison.h"
#include "analysis/contender.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };

extern const char *const side_names[SIDES];

struct duel {
    struct contender contenders[SIDES];
    struct gate gate;
    uint64_t budget_ns;
    const json_t *given;
};

/*
 * Replaces the result's planned cases by what each side measured, and judges those. On any status,
 * both hold all that was finished.
 */
enum exit_status run_duel(struct duel *duel, json_t *result, struct comparison *comparison,
                          struct evac_error *error);

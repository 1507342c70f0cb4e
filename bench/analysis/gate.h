/* The regression gate: two results judged case by case, and the exit status that follows. */
#pragma once

#include "analysis/verdict.h"
#include "base/exit_status.h"
#include "model/result.h"

/* Cases that are judged alike. */
struct gate_group {
    const char *name; /* NULL if the command line gave the cases */
    struct gate gate;
    struct cases cases;
    struct params given; /* the user's comma lists */
};

struct gate_groups {
    VECTOR_MEMBERS(struct gate_group);
};

/* With no judgements yet. It lasts until the program exits. */
struct comparison *comparison_create(const struct gate *gate);

/* Matches cases by benchmark and parameters, and judges them as separate runs. */
struct comparison *compare_results(const struct gate *gate, const struct result *base,
                                   const struct result *changed);

size_t count_verdicts(const struct comparison *comparison, enum verdict verdict);

/* 1 for a regression, and 2, with the error, if nothing at all could be compared. */
enum exit_status gate_status(const struct gate *gate, const struct comparison *comparison,
                             struct evac_error *error);

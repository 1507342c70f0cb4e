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

/* NULL if the case has no engine. */
const char *engine_name_of(const struct bench_case *one_case);

/* Whether or not it could be compared. */
bool is_in_pool(const struct pooled_judgement *pool, const struct judgement *judgement);

/* The smallest pool that it is in, or NULL. */
const struct pooled_judgement *pool_of(const struct comparison *comparison,
                                       const struct judgement *judgement);

/* Whether a case or a pool is slower. */
bool has_regression(const struct comparison *comparison);

size_t count_excused_cases(const struct comparison *comparison);

/* The cases that fail a strict gate without being slower. */
size_t count_open_cases(const struct comparison *comparison);

/* 1 for a regression, and 2, with the error, if nothing at all could be compared. */
enum exit_status gate_status(const struct gate *gate, const struct comparison *comparison,
                             struct evac_error *error);

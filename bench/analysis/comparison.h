/* Two sets of cases, judged case by case, and the gate's answer. */
#pragma once

#include "analysis/verdict.h"

struct comparison {
    struct gate gate;
    struct judgement *judgements;
    size_t count;
    json_t *cases; /* keeps those that no result holds; may be NULL */
    json_t *notes; /* what the reader must know besides, as sentences */
};

/* Matches cases by benchmark and parameters, and judges them as separate runs. */
struct comparison compare_results(const struct gate *gate, const json_t *base,
                                  const json_t *changed);
void comparison_release(struct comparison *comparison);

size_t count_verdicts(const struct comparison *comparison, enum verdict verdict);

/* 1 for a regression, and 2, with the error, if nothing at all could be compared. */
enum exit_status gate_status(const struct comparison *comparison, struct evac_error *error);

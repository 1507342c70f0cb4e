/* How well the cost models predicted a case's pauses. Errors are fractions of the actual time. */
#pragma once

#include "base/text.h"

struct prediction_errors {
    double median_error;
    double p95_error;
    double underpredicted; /* the share of pauses */
    double p25_signed_error;
    double median_signed_error;
    double p75_signed_error;
    uint64_t scored_pauses;
};

struct model_score {
    const char *model;
    struct prediction_errors with_margin;
    struct prediction_errors without_margin;
    const char *reason; /* why the errors are NaN, or NULL */
};

/* The verdicts are NULL, and there are no leaders, unless two models could be ranked. */
struct scores {
    VECTOR_OF(struct model_score) models;
    struct texts leading_models; /* the best, and those that it does not clearly beat */
    const char *best_model;      /* the first of those, or "tie" */
    const char *jdk_8228609;     /* the better of "used" and "copied", or "tie" */
};

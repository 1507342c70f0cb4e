/* What `reproduce` found of one published claim. docs/results.md describes the keys. */
#pragma once

#include "base/units.h"
#include "stats/estimate.h"

struct labelled_estimate {
    const char *label;
    struct estimate estimate;
};

/* One criterion, on one pair of cases. */
struct criterion_outcome {
    const char *what;
    const char *case_name; /* the parameters that set this pair apart; may be NULL */
    const char *quantity;
    enum unit unit;
    struct labelled_estimate over;
    struct labelled_estimate under;
    struct estimate ratio; /* over / under / divisor */
    double divisor;
    uint64_t forks;
    double at_least; /* one of these two is NaN */
    double at_most;
    const char *outcome; /* "holds", "fails" or "open" */
};

struct citation {
    const char *title;
    const char *link; /* through doi.org, if it has a DOI */
};

struct experiment_outcome {
    const char *name;
    const char *claim;
    const char *source;
    VECTOR_OF(struct citation) citations;
    const char *published;
    const char *departure;
    struct texts recipe_changes; /* the user's options that alter the experiment */
    const char *needs;           /* the hardware that was lacking, or NULL */
    bool with_java;
    struct texts commands;
    VECTOR_OF(struct criterion_outcome) measured;
    const char *verdict;
    const char *reason; /* why it is inconclusive, or NULL */
};

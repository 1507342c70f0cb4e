/* The pairs of cases in which causes are sought, and what their forks show when pooled. */
#pragma once

#include "analysis/causes.h"

/* The chance that noise is offered as a cause, for each kind: phases, counts, conditions. */
#define CAUSE_LEVEL 0.05

struct weighted_pair {
    struct bench_case *sides[SIDES];
    /* One over the logarithmic mean of the two times. A pair's weighted difference is then the
     * logarithm of its ratio, so the phases' shares are shares of the geometric mean. */
    double weight;
};

struct evidence {
    VECTOR_OF(struct weighted_pair) pairs;
    enum pairing pairing;
    const struct metric *time;
    double change_ns; /* new less base, by weight */
};

void evidence_release(struct evidence *evidence);

/* For each side and fork, the mean over the pairs. Empty unless every case has the quantity. */
struct pooled {
    struct numbers forks[SIDES];
    bool is_paired;
};

void pooled_release(struct pooled *pooled);
#define AUTO_POOLED AUTO_RELEASE(pooled_release)

enum pooling { EVENLY, BY_WEIGHT };

/* Gives a value for each of the case's forks. */
typedef struct numbers fork_reader(const struct bench_case *one_case, const void *quantity);

struct pooled pool_forks(const struct evidence *evidence, fork_reader *read, const void *quantity,
                         enum pooling pooling);
struct pooled pool_metric(const struct evidence *evidence, const struct metric *metric,
                          enum pooling pooling);

/* NaN if it is empty. */
double pooled_median(const struct pooled *pooled, enum side side);

/* New over base, and new less base. */
struct estimate pooled_ratio(const struct pooled *pooled, double level);
struct estimate pooled_difference(const struct pooled *pooled, double level);

/* False without an interval. */
static inline bool excludes(struct estimate estimate, double value)
{
    return estimate.low > value || estimate.high < value;
}

/* What the cases record of how they ran. It needs no difference in time. */
void find_recorded_conditions(const struct evidence *evidence, struct causes *causes);

/* These explain `change_ns`. */
void find_measured_conditions(const struct evidence *evidence, struct causes *causes);
void find_phases(const struct evidence *evidence, struct causes *causes);
void find_counts(const struct evidence *evidence, struct causes *causes);

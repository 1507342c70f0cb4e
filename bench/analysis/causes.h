/*
 * Why one case takes longer than another: the phases that make up the difference, the counts that
 * moved, and what differed in the conditions. Whatever could be noise is left out.
 */
#pragma once

#include "analysis/verdict.h"

enum { MOST_PHASE_CAUSES = 3, MOST_COUNT_CAUSES = 3 };

/* One of the parts into which a pause is divided. No part contains another. */
struct phase_cause {
    const char *name;          /* "object copy" */
    struct estimate change_ns; /* new less base */
    double share;              /* of the whole difference; above 1 if other parts went against it */
};

struct count_cause {
    const struct metric *metric;
    const char *name;     /* "cards scanned", or the key of an engine's own counter */
    double values[SIDES]; /* for each pause; of several pairs, the mean */
};

enum condition_kind {
    CONDITION_PROCESSOR,
    CONDITION_WORKERS,
    CONDITION_CPUS, /* that the workers ran on, or were allowed */
    CONDITION_HUGE_PAGES,
    CONDITION_TACTIC,
    CONDITION_CPU_TIME,   /* against wall time, with the preemptions */
    CONDITION_HOST_SPEED, /* by the reference loop */
    CONDITION_KINDS,
};

/* It owns no memory. */
struct causes {
    size_t pairs;
    struct estimate time_ratio;              /* new over base */
    const char *conditions[CONDITION_KINDS]; /* a clause for each that differs, else NULL */
    size_t phase_count;
    struct phase_cause phases[MOST_PHASE_CAUSES]; /* the largest first */
    size_t count_count;
    struct count_cause counts[MOST_COUNT_CAUSES]; /* the work done first, then the largest moves */
    bool is_same_work;                            /* the same objects, bytes and cards */
};

/* The two lists are equally long, and their nth cases are a pair. Each pair weighs the same. */
struct causes find_causes(const struct cases *base, const struct cases *changed,
                          enum pairing pairing);

struct causes find_causes_of_pair(struct bench_case *base, struct bench_case *changed,
                                  enum pairing pairing);

bool has_causes(const struct causes *causes);

/*
 * One sentence, never NULL, to follow one that says how the new side compares with the base. Each
 * "X against Y" in it is new against base: "Cause: 1 worker against 2; the
 * same work took longer; 97% of the difference is object copy (+2.70 ms to +3.50 ms)."
 */
const char *describe_causes(const struct causes *causes);

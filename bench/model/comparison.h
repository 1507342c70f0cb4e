/* What `compare` or `ab` found: a verdict for each case, new against base. */
#pragma once

#include "model/case.h"

enum side { SIDE_BASE, SIDE_NEW, SIDES };
extern const char *const side_names[SIDES];

enum verdict {
    VERDICT_SLOWER,       /* surely worse, and by the threshold or more at the best estimate */
    VERDICT_FASTER,       /* the same, but better */
    VERDICT_SAME,         /* surely within the threshold */
    VERDICT_INCONCLUSIVE, /* none of these */
    VERDICT_MISSING, /* not compared: a side lacks the case or a second fork, or did other work */
    VERDICT_COUNT,
};
extern const char *const verdict_names[VERDICT_COUNT];

enum pairing {
    SEPARATE_RUNS,  /* the machine's speed may have drifted between them */
    PAIRED_FORKS,   /* fork n of one side ran next to fork n of the other */
    PAIRED_SAMPLES, /* and within them, so did sample n */
};

struct judgement {
    struct bench_case *subject; /* either side's case, for its benchmark and parameters */
    const char *group;          /* its name in the gate's file, or NULL */
    const struct metric *metric;
    double threshold; /* as --min-time has raised it */
    double min_time_ns;
    double medians[SIDES];
    uint64_t forks[SIDES];
    struct estimate ratio; /* new over base */
    double drift;          /* the same ratio for the reference loop; 1 unless that is allowed for */
    enum verdict verdict;
    /* Inconclusive, yet close enough for a strict A/B run: see can_excuse(). */
    bool is_excused;
    const char *reason;         /* why it is missing, or NULL */
    const struct metric *phase; /* the one that moved most in the verdict's direction, or NULL */
    double phase_change_ns;     /* not stored: NaN once loaded */
    struct function_counts functions; /* of a counted case: those that moved most, and how far */

    /* Not stored either. A case is NULL if its side lacks it. */
    struct bench_case *cases[SIDES];
    enum pairing pairing;
};

/* The verdict on the geometric mean of several timed cases of an A/B run. */
struct pooled_judgement {
    const char *group;
    const char *engine; /* NULL for all the cases of the group */
    const struct metric *metric;
    double threshold;
    uint64_t cases;
    uint64_t cases_above_one; /* whose ratio is, at the best estimate */
    struct estimate ratio;
    enum verdict verdict;
};

struct comparison {
    double threshold;
    double level; /* the chance of any false alarm */
    bool strict;  /* an inconclusive or missing case fails the gate too */
    VECTOR_OF(struct judgement) judgements;
    VECTOR_OF(struct pooled_judgement) pools; /* the engines' first */
    struct texts notes;                       /* what else the reader must know */

    /* Not stored: the `sides` of its result if that is an A/B run's, or else NULL. */
    const struct ab_side *sides;
};

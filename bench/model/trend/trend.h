/* How cases changed from commit to commit. It lasts until the program exits. */
#pragma once

#include "model/result.h"

/* A commit is known by its place in `trend.commits`. */
#define NO_COMMIT SIZE_MAX

/* A plain result, or the two sides of an `ab` file. */
struct commit_run {
    struct result *sides[SIDES]; /* a plain result is the new side, and has no base */
    size_t commits[SIDES];
    size_t host; /* in `trend.hosts` */
};

struct commit_runs {
    VECTOR_MEMBERS(struct commit_run);
};

/* What one commit measured. Values are logarithms. */
struct trend_point {
    size_t commit;
    size_t base; /* the commit that `ab` set it against; otherwise NO_COMMIT */
    double value;
    double variance;
    double level; /* fitted. A series' first level is 0 */
    size_t runs;  /* 0 for the base itself */
    bool is_outlier;

    /* Of one of its runs. */
    const struct result *result;
    struct bench_case *one_case;
};

/* One case on one kind of host, from plain results or from `ab` files. */
struct trend_series {
    struct bench_case *subject;
    const char *name; /* of the case */
    const struct metric *metric;
    size_t host; /* in `trend.hosts` */
    bool is_paired;
    VECTOR_OF(struct trend_point) points; /* by base, then by commit */

    double threshold;
    double noise;     /* the standard deviation of a typical point */
    double freedom;   /* the degrees of freedom of `noise` */
    double detection; /* the least step that is likely to be found */
    double creep;     /* the sum of the changes that are below the threshold */
};

/* A change in the level of one series. */
struct shift {
    const struct trend_series *series;
    const struct trend_point *before;
    const struct trend_point *after;
    struct estimate ratio;
    enum verdict verdict;
    struct function_counts functions; /* of a counted case: those that moved most */
};

/* The shifts that one commit is held to have caused. */
struct step {
    size_t commit;   /* the likeliest */
    size_t earliest; /* these two bound its 95% confidence set */
    size_t latest;
    VECTOR_OF(struct shift) shifts; /* the largest first */
    size_t reverted_by;             /* a commit, or NO_COMMIT */

    /* From git; otherwise NULL and NaN. */
    const char *subject;
    double candidates; /* commits in the range, whether measured or not */
};

struct trend {
    struct texts commits;    /* oldest first */
    const char *order;       /* "git", "ab" or "date": what decided it */
    struct results hosts;    /* a result from each kind of hardware and compiler */
    struct commit_runs runs; /* by commit, then by date */
    VECTOR_OF(struct trend_series) series;
    VECTOR_OF(struct step) steps; /* in order of commit */
    struct findings findings;
    struct texts notes;
};

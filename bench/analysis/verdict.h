/* One case, judged. */
#pragma once

#include "model/benchmark.h"
#include "stats/ratio.h"

/* The chance of any false alarm in a comparison. Each case gets an equal share (Bonferroni). */
#define GATE_LEVEL 0.01

enum verdict {
    VERDICT_SLOWER,       /* surely worse, and by the threshold or more at the best estimate */
    VERDICT_FASTER,       /* the same, but better */
    VERDICT_SAME,         /* surely within the threshold */
    VERDICT_INCONCLUSIVE, /* none of these */
    VERDICT_MISSING, /* not compared: a side lacks the case or a second fork, or did other work */
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

struct gate {
    const char *metric; /* NULL for each benchmark's headline */
    double threshold;
    double min_time_ns; /* a change of time below this is within any threshold */
    bool is_strict;
    bool allows_for_drift; /* for separate runs on one machine */
};

struct judgement {
    const json_t *base; /* the cases; one may be NULL */
    const json_t *changed;
    const char *metric;
    bool is_paired;
    struct ratio ratio; /* new over base */
    double drift;       /* the same ratio for the reference loop; 1 unless the gate allows for it */
    enum verdict verdict;
    const char *reason; /* for a missing case */
};

/* With `is_paired`, fork n of one side ran next to fork n of the other. */
struct judgement judge(const struct gate *gate, const json_t *base, const json_t *changed,
                       bool is_paired, double level);

/* Over the forks of a case, which may be NULL. NaN if it was not measured. */
double typical_of(const json_t *one_case, const char *metric);

/* The threshold that applies, given how long the base takes. */
double threshold_for(const struct gate *gate, const struct judgement *judgement);

/* The innermost phase whose time moved most in the direction of the verdict, or NULL. */
const char *phase_that_moved(const struct judgement *judgement, double *change_ns);

/* From the ending of a metric's key. */
enum unit unit_of_key(const char *key);

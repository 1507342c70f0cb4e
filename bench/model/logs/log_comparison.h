/* Two GC logs side by side, as from before and after a change. */
#pragma once

#include "model/comparison.h"
#include "model/finding.h"

enum log_measure {
    MEASURE_SHARE,      /* of the time, stopped */
    MEASURE_PERCENTILE, /* of the stops' times */
    MEASURE_EVENT,      /* too rare for an interval: the longest stop, or a count of stops */
    MEASURE_PHASE,      /* its mean time in an evacuation pause */
    MEASURE_WORK,       /* how much there was to do, which is neither better nor worse */
    MEASURE_COPY_COST,
};

struct log_change {
    enum log_measure measure;
    const char *key; /* in JSON */
    const char *name;
    enum unit unit;
    double values[SIDES];  /* NaN where a log cannot give it */
    struct estimate ratio; /* new over base */
    enum verdict verdict;
};

/* Whether its verdict means anything. */
static inline bool is_judged(const struct log_change *change)
{
    return change->measure != MEASURE_EVENT && change->measure != MEASURE_WORK;
}

struct log_comparison {
    const char *names[SIDES];
    double threshold;
    double level; /* the chance that any one interval misses */
    VECTOR_OF(struct log_change) changes;
    struct findings findings;
    struct texts notes;
};

/* Cases paired across one parameter: each of its values against the baseline. */
#pragma once

#include "model/comparison.h"
#include "model/finding.h"

/* The pairs of one benchmark that set one value against the baseline. */
struct contrast_group {
    const struct benchmark *benchmark;
    const struct metric *metric;
    const char *experiment;    /* may be NULL */
    const char *values[SIDES]; /* as they could be typed */
    const char *labels[SIDES]; /* with any options that one side alone has: "tuned, without=fifo" */
    const char *sources[SIDES]; /* the results' names, if there are several */
    enum pairing pairing;
    VECTOR_OF(struct judgement) pairs; /* each has both its cases, and the new one as subject */
    struct estimate mean;              /* the geometric mean of their ratios */
    enum verdict verdict;              /* on that mean */
};

struct contrast {
    const struct parameter *parameter;
    const char *baseline; /* as it could be typed */
    double threshold;
    double level; /* of each interval alone */
    bool strict;
    bool is_inferred; /* not asked for: the results differ in this parameter alone */
    VECTOR_OF(struct contrast_group) groups; /* never empty */
    size_t unpaired;                         /* cases that have the parameter, but no partner */
    struct texts notes;
};

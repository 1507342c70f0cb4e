/* The gate's verdict on one case: is the new side slower than the base? */
#pragma once

#include "model/comparison.h"

/* The chance of any false alarm in a comparison. Each case gets an equal share (Bonferroni). */
#define GATE_LEVEL 0.01

/* What the user asks of `compare` or `ab`. */
struct gate {
    const struct metric *metric; /* NULL for each benchmark's headline */
    double threshold;
    double count_threshold;  /* for a case whose instructions are counted */
    double pooled_threshold; /* for the mean of several timed cases */
    double min_time_ns;      /* a change of time below this is within any threshold */
    bool is_strict;
};

/* Code layout alone moves the shortest phases by a microsecond. */
#define DEFAULT_GATE                         \
    ((struct gate){.threshold = 0.05,        \
                   .count_threshold = 0.01,  \
                   .pooled_threshold = 0.02, \
                   .min_time_ns = 2000})

/* One of the two sides may be NULL. */
struct judgement judge(const struct gate *gate, struct bench_case *const sides[SIDES],
                       enum pairing pairing, double level);

/* The same for two cases that need not have copied the same heap. */
struct judgement judge_any_heaps(const struct gate *gate, struct bench_case *const sides[SIDES],
                                 enum pairing pairing, double level);

/* False if either has no checksum. */
bool copied_different_heaps(struct bench_case *const sides[SIDES]);

const struct metric *gated_metric(const struct gate *gate, const struct bench_case *one_case);

/* Whether it is a time or a rate. */
bool follows_speed(const struct metric *metric);

/* Whether more of it is better. */
bool is_rate(const struct metric *metric);

enum verdict verdict_of(struct estimate ratio, double threshold, const struct metric *metric);

/* The threshold that applies, given how long the base takes. */
double threshold_for(const struct gate *gate, const struct bench_case *base);

/* False if the gate is on a metric that the case lacks. Such a case is left out of a comparison. */
bool is_gated(const struct gate *gate, const struct bench_case *one_case);

/* How the two sides of an A/B run pair up. */
enum pairing ab_pairing(const struct bench_case *base, const struct metric *metric);

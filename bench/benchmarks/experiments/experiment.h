/* A published claim, as `run` commands and the ratios that must hold between their cases. */
#pragma once

#include "model/benchmark.h"

/* It runs only under --java. */
#define JAVA_BENCHMARK "jvm-policy"

/* A number from each fork of a case. */
struct operand {
    const char *value;  /* of the contrasted parameter: as typed, or "least" or "most" */
    const char *metric; /* a key of the samples, or else: */
    double (*derive)(const json_t *sample);
    const char *label; /* if no parameter is contrasted */
};

/* `over` divided by `under`, for each two cases that differ in nothing but `contrast`. */
struct criterion {
    const char *what;
    const char *benchmark;
    struct setting only;  /* narrows the cases, with a value like an operand's; may be empty */
    const char *contrast; /* a parameter; NULL if both operands come from one case */
    struct operand over;
    struct operand under; /* with no metric of its own, it has that of `over` */
    const char *quantity; /* what the operands are, and in what unit */
    enum unit unit;
    double quantile;  /* of a fork's samples; 0 for the median */
    const char *kind; /* of the pauses that count; NULL for all */
    const char *per;  /* a parameter that the ratio is divided by; may be NULL */
    bool (*applies)(const json_t *over, const json_t *under); /* to two cases; NULL for always */
    bool is_dispensable; /* a verdict may do without a pair that it applies to */

    double at_least; /* one of these two */
    double at_most;
};

struct experiment {
    const char *name;
    const char *summary; /* the claim */
    const char *source;
    const char *published;
    const char *departure;
    unsigned cores; /* that a fair comparison takes */
    unsigned nodes;
    const char *runs[4]; /* the words after `evacbench run` */
    struct criterion criteria[6];
};

/* Each ends in a NULL name. */
extern const struct experiment g1_experiments[], paper_experiments[];

/* NULL past the last one, or for an unknown name. */
const struct experiment *experiment_at(size_t index);
const struct experiment *experiment_named(const char *name);
struct name experiment_names(size_t index);

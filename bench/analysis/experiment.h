/* A published claim, as `run` commands and the ratios that must hold between their cases. */
#pragma once

#include "model/case.h"
#include "model/experiment_outcome.h"

/* `evacbench run BENCHMARK`, with these options. */
struct experiment_run {
    const struct benchmark *benchmark;
    const struct setting *settings;
};

/* One side of a ratio: a number from each fork of a case. */
struct operand {
    const char *value; /* of the contrasted parameter: as typed, or "least" or "most" */
    const struct metric *metric;
    const char *label; /* NULL for the contrasted parameter and its value */
};

/* A metric for one operand alone: a function of a sample. */
#define DERIVED(function) (&(const struct metric){.derive = (function)})

/* `over` divided by `under`, for each two cases that differ in nothing but `contrast`. */
struct criterion {
    const char *what;
    const struct benchmark *benchmark;
    struct setting only; /* narrows the cases, with a value like an operand's; may be empty */
    const struct parameter *contrast; /* NULL if both operands come from one case */
    struct operand over;
    struct operand under; /* with no metric of its own, it has that of `over` */
    const char *quantity; /* what the operands are, and in what unit */
    enum unit unit;
    double quantile; /* of a fork's samples; 0 for the median */
    bool mixed_pauses_only;
    const struct parameter *per; /* the ratio is divided by its value; may be NULL */

    /* Whether two cases meet the conditions of the claim; NULL for always. */
    bool (*applies)(const struct bench_case *over, const struct bench_case *under);
    bool is_optional; /* the claim can be decided even if it applies to no two cases */

    double at_least; /* one of these two */
    double at_most;
};

/* Initializers of a citation. */
/* clang-format off */
#define CITE_PAPER(doi, title) {title, "https://doi.org/" doi}
#define CITE_BUG(number, title) {"JDK-" #number ": " title, "https://bugs.openjdk.org/browse/JDK-" #number}
#define CITE_JEP(number, title) {"JEP " #number ": " title, "https://openjdk.org/jeps/" #number}
/* clang-format on */

struct experiment {
    const char *name;
    const char *summary; /* the claim */
    const char *source;
    struct citation citations[3]; /* ending in a NULL title */
    const char *published;
    const char *departure; /* how our test differs from the source's */
    unsigned cores;        /* that a fair comparison takes */
    unsigned nodes;
    struct experiment_run runs[4]; /* ending in a NULL benchmark */
    struct criterion criteria[6];  /* ending in a NULL `what` */
};

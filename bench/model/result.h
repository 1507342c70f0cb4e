/* A result: all that one command measured. It lasts until the program exits. */
#pragma once

#include "host/build.h"
#include "host/host.h"
#include "model/comparison.h"
#include "model/experiment_outcome.h"
#include "model/finding.h"
#include "model/machine_score.h"

struct warning {
    const char *key;
    const char *text;
};

/* The key of the warning that marks a result, and each case, whose times were taken under perf. */
#define PROFILED_WARNING "profiled"

/* Which part of which sweep a run measured. */
struct sweep_part {
    const char *id; /* a hash of all the planned cases; NULL if nothing was planned */
    uint64_t shard; /* from 1 */
    uint64_t shards;
};

/* One of the two programs of an A/B run. */
struct ab_side {
    const char *program;
    struct build *build; /* NULL if it never ran */
};

/* A sentence that names the commit of each. */
const char *describe_sides(const struct ab_side sides[SIDES]);

struct result {
    struct texts command;
    const char *label;
    const char *date;
    bool complete; /* false if it was cut short */
    struct build *build;
    struct host *host; /* NULL if the pauses ran elsewhere, as a log's did */
    struct sweep_part sweep;
    VECTOR_OF(struct warning) warnings;
    struct findings findings; /* see analysis/findings/findings.h */
    struct cases cases;

    /* From `score`; otherwise NULL. */
    struct machine_score *score;

    /* From `reproduce`. */
    VECTOR_OF(struct experiment_outcome) experiments;

    /* From `ab`; otherwise `comparison` is NULL. */
    struct ab_side sides[SIDES];
    struct comparison *comparison;

    /* Not stored: the name by which tables and figures call it. */
    const char *source;
    const char *file; /* its path, if it was loaded from one */
    const char *side; /* if it is one side of an A/B run */
};

struct results {
    VECTOR_MEMBERS(struct result *);
};

/* With no cases. `machine` is NULL where the pauses did not run on this one. */
struct result *result_create(const struct texts *command, const struct machine *machine);

/* NULL if the result has no such warning. */
const char *warning_text(const struct result *result, const char *key);

/* Records a warning in the result, and in the case unless that is NULL. True if the key is new. */
bool record_warning(struct result *result, struct bench_case *one_case, struct warning warning);

/* The same, and says it on stderr the first time. */
void warn(struct result *result, struct bench_case *one_case, const char *key, const char *format,
          ...) PRINTF_LIKE(4, 5);

/* Adds the fork that a child process `measured` to the case, and says its warnings. */
void result_add_fork(struct result *result, struct bench_case *one_case, const struct result *reply,
                     struct bench_case *measured);

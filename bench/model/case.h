/*
 * A case is one benchmark with one value for each parameter. It is measured in several forks, each
 * a fresh process that takes several samples. Cases last until the program exits.
 */
#pragma once

#include "model/benchmark.h"
#include "model/case_facts.h"
#include "model/counting/functions.h"
#include "model/counting/instrument.h"
#include "model/sample.h"
#include "model/scores.h"
#include "model/stop.h"
#include "stats/estimate.h"

/* How much measuring was asked for; 0 for what does not apply. */
struct effort {
    uint64_t samples; /* in each fork */
    uint64_t forks;
};

struct summary_entry {
    const struct metric *metric;
    struct estimate estimate;
};

/* The fastest JVM that a case of ours was set against, in one layout. */
struct best_jvm {
    const char *layout;
    struct params params;
};

/* See analysis/speed_up_bound.h. */
struct speed_up_bound {
    double pause_ns; /* with one worker */
    double serial_ns;
    double chain_ns;
    struct number_map by_workers;
};

/* A pointer is NULL, and a vector empty, where the member does not apply. */
struct bench_case {
    /* From planning. */
    const struct benchmark *benchmark;
    struct params params;
    struct effort effort;
    const char *study;
    const char *experiment;
    const char *side; /* in an A/B run */

    /* From its trials, or from a GC log. */
    struct samples samples; /* in order of fork */
    enum answer verified;   /* unknown for a log */
    struct texts warnings;  /* keys into the result's */
    VECTOR_OF(struct worker_place) workers;
    struct heap_pages *memory;
    const char *heap_checksum;
    const char *counters_unavailable;
    struct dump_profile *dump;
    struct graph_profile *graph;
    struct young_work *young_work; /* only with one worker */
    struct captured_pause *captured;
    uint64_t tiles;       /* with `captured`: how many times over the heap held the snapshot */
    bool laid_out_afresh; /* with `captured`: in another layout or region size */
    struct function_counts functions; /* of a counted case, in its mean sample */
    struct jvm_run *jvm;
    const char *log_format;
    const char *jvm_version; /* as the log gives it */
    struct logged_jvm *logged;
    struct texts estimated; /* keys of the metrics that a JVM did not log, but were derived */
    bool coarse_times;      /* a log's times are too coarse to rank the models on */

    /* From analysis. */
    VECTOR_OF(struct summary_entry) summary;
    struct scores scores;
    VECTOR_OF(struct best_jvm) best_jvm;
    struct speed_up_bound *speed_up_bound;

    /* Not stored: where it comes from, when results are shown. */
    const struct host *host;
    const char *source; /* the result's name, if there are several */
};

/* A list of cases, which it does not own. */
struct cases {
    VECTOR_MEMBERS(struct bench_case *);
};

struct bench_case *case_create(const struct benchmark *benchmark, const struct params *params);

/* The memory that a fork needs, with the input files that the run keeps for all its cases. */
uint64_t case_memory_bytes(const struct bench_case *one_case, const struct topology *topology);

uint64_t forks_done(const struct bench_case *one_case);

/* Whether it has counts of instructions, in place of times. */
static inline bool is_counted(const struct bench_case *one_case)
{
    return has_param(&one_case->params, &instrument_parameter);
}

static inline const struct column *case_columns(const struct bench_case *one_case)
{
    return is_counted(one_case) ? counted_columns : one_case->benchmark->columns;
}

/* The time, or the count, by which the case is compared. */
static inline const struct metric *case_headline(const struct bench_case *one_case)
{
    const struct benchmark *benchmark = one_case->benchmark;
    if (is_counted(one_case))
        return &instructions_metric;
    return benchmark->choose_headline ? benchmark->choose_headline(&one_case->params)
                                      : headline_metric(benchmark);
}

/* Whether its samples are consecutive pauses, not repeats of one. */
static inline bool is_series(const struct bench_case *one_case)
{
    return one_case->benchmark->is_series || (one_case->captured && one_case->captured->pauses > 1);
}

/* The samples of one fork. They stay the case's: do not free or append to them. */
struct samples fork_samples(const struct bench_case *one_case, uint64_t fork);

/* Moves the samples of `measured` to the case, as its next fork, and takes over the facts. */
void case_add_fork(struct bench_case *one_case, struct bench_case *measured);

/*
 * The benchmark and its parameters. Equal text means the same case. With an `ignored` list, it
 * lacks those and what `jdk` implies, so that a case finds its counterpart in another engine or
 * release.
 */
const char *case_identity(const struct bench_case *one_case, parameter_list ignored);

struct cases cases_of(const struct cases *cases, const struct benchmark *benchmark);
struct cases counted_cases(const struct cases *cases);
struct cases timed_cases(const struct cases *cases);
bool has_counted_case(const struct cases *cases);

/* Finds cases by their identity. Of several with one identity, it has the last. */
struct case_index {
    struct cases cases; /* in order of first appearance */
    struct text_numbering identities;
    parameter_list ignored;
};

struct case_index index_cases(const struct cases *cases, parameter_list ignored);
/* The indexed case with the identity of `like`, or NULL. */
struct bench_case *find_case(const struct case_index *index, const struct bench_case *like);
void case_index_release(struct case_index *index);
#define AUTO_INDEX AUTO_RELEASE(case_index_release)

bool varies(const struct cases *cases, const struct parameter *parameter);

/* The parameters that vary, each with the value `auto`. Those that only follow `jdk` are left out.
 */
struct params varying_parameters(const struct cases *cases);

/* Those that vary among the cases of some one value of `subject`: the others only follow it. */
struct params varying_within(const struct cases *cases, const struct parameter *subject);

/*
 * Names a case by the parameters of `naming`, less those `ignored`: "tree, workers=2". A parameter
 * is left out where it has the same value as in `naming`.
 */
const char *describe_case(const struct bench_case *one_case, const struct params *naming,
                          parameter_list ignored);

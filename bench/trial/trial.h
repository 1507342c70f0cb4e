/*
 * A trial is one fork of one case: a fresh process, with its own address-space layout and pages.
 * It reads a request on its standard input and writes a reply on its standard output.
 */
#pragma once

#include "base/exit_status.h"
#include "host/profiler.h"
#include "model/common_parameters.h"
#include "model/result.h"
#include "trial/counter_metrics.h"

/* The first argument of a process that is to be a trial. */
#define TRIAL_COMMAND "--internal-trial"

struct trial {
    const struct params *params;
    const struct params *given; /* the parameters that the user named */
    unsigned fork;
    unsigned samples;
    const char *folder; /* if the benchmark needs one */
    struct topology *whole_topology;
    struct topology *topology; /* the part of it that --cores chooses */
    struct pool *pool;
    struct counters *counters;
    struct profiler profiler; /* attached under --profile */
    bool is_counting;         /* Callgrind is, in this interval */
    FILE *log;                /* for --log phases, or NULL */
    FILE *decisions;          /* for --log decisions, or NULL */

    struct bench_case *measured; /* gets the samples and the facts */
    struct result *reply;        /* gets the warnings' texts */
};

/* Around a timed interval: they start and stop the counters, and for a sample the profiler or
 * Callgrind too. */
void trial_begin_interval(struct trial *trial, bool is_sample);
void trial_end_interval(struct trial *trial);

/* A sample of this fork, with what the counters saw between their last start and stop. */
struct sample trial_new_sample(const struct trial *trial);

/* The same, appended to the case's. The pointer is good until the next one is added. */
struct sample *trial_add_sample(struct trial *trial);

/* NULL during the warm-up. */
struct sample *latest_sample(const struct trial *trial);

/* Each key is said once in a run, whatever the number of trials. */
void trial_warn(struct trial *trial, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);

enum exit_status trial_main(void);

/*
 * A trial is one fork of one case: a fresh process, with its own address-space layout and pages.
 * It reads a request on its standard input and writes a reply on its standard output, both JSON.
 */
#pragma once

#include "host/counters.h"
#include "model/benchmark.h"

/* The first argument of a process that is to be a trial. */
#define TRIAL_COMMAND "--internal-trial"

struct trial {
    const json_t *params;
    const json_t *given; /* by key, the parameters that the user named */
    unsigned fork;
    unsigned samples;
    const char *folder; /* if the benchmark needs one */
    struct topology *topology;
    struct pool *pool;
    struct counters *counters;
    FILE *log;       /* for --log phases, or NULL */
    FILE *decisions; /* for --log decisions, or NULL */
    json_t *reply;   /* members of the case, and `warnings` by key */
};

/* A new sample of this fork, with what the counters saw between their last start and stop. */
json_t *trial_new_sample(const struct trial *trial);

/* The same, borrowed from the reply. */
json_t *trial_add_sample(struct trial *trial);

/* NULL during the warm-up. */
json_t *latest_sample(const struct trial *trial);

/* Each key is said once in a run, whatever the number of trials. */
void trial_warn(struct trial *trial, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);

enum exit_status trial_main(void);

/* What the rules of the advice share. A number that the log does not give is NaN. */
#pragma once

#include "model/case.h"

struct evidence {
    const struct bench_case *one_case;
    const struct logged_jvm *jvm;
    bool is_openj9;
    unsigned oldest_jdk, newest_jdk; /* the releases that could have written the log */
    double goal_ns;                  /* G1's default, if the log does not give it */
    double heap_bytes;               /* its limit, or else the most that was committed */
    double span_ns;
    double stopped_ns;
    double longest_ns;
    size_t evacuations;
    double evacuation_ns;
};

/* The stopped time that is put down to one cause. */
struct cost {
    size_t stops;
    double total_ns;
    double worst_ns; /* in one stop */
};

/* A run on a captured pause. Both are NULL if none bears on the cause. */
struct snapshot_test {
    const char *purpose; /* follows "To" */
    const char *options; /* of `run programs` */
};

struct diagnosis {
    const char *cause; /* NULL if the rule does not apply */
    const char *evidence;
    const char *remedy; /* whole sentences */
    struct snapshot_test test;
    struct cost cost;
};

struct evidence gather_evidence(const struct bench_case *one_case);

/* NaN and 0 add nothing. */
void add_cost(struct cost *cost, double ns);

static inline bool is_evacuation_stop(const struct stop *stop)
{
    return stop->kind <= STOP_MIXED;
}

/* A metric of the stop's sample. */
double stop_value(const struct evidence *evidence, const struct stop *stop,
                  const struct metric *metric);

/* Whether any pause has the metric. */
bool is_logged(const struct evidence *evidence, const struct metric *metric);

double humongous_share_of_freed(const struct evidence *evidence);

/* As a JVM's flag takes it, rounded up to two or three digits: "320m", "12g". */
const char *spell_jvm_size(double bytes);

/* The rules on what fills the heap, and on what triggers a stop. */
struct diagnosis diagnose_small_heap(const struct evidence *evidence);
struct diagnosis diagnose_humongous_churn(const struct evidence *evidence);
struct diagnosis diagnose_explicit_collections(const struct evidence *evidence);
struct diagnosis diagnose_metaspace(const struct evidence *evidence);

/* The rules on the workers and their CPUs. */
struct diagnosis diagnose_few_threads(const struct evidence *evidence);
struct diagnosis diagnose_starvation(const struct evidence *evidence);
struct diagnosis diagnose_kernel_time(const struct evidence *evidence);

/* The rules on where a pause's time goes. */
struct diagnosis diagnose_old_writes(const struct evidence *evidence);
struct diagnosis diagnose_references(const struct evidence *evidence);
struct diagnosis diagnose_misprediction(const struct evidence *evidence);
/* Every JVM copies, so this is asked only of a log that is unhealthy for no other cause. */
struct diagnosis diagnose_survivors(const struct evidence *evidence);

/* A sample: the raw measurements of one pause, or of one round of a microbenchmark. */
#pragma once

#include "base/answer.h"
#include "model/metric.h"

#include <math.h>

/* NaN, or null in a file, is a metric that could not be measured. */
struct measurement {
    const struct metric *metric;
    double value;
};

struct measurements {
    VECTOR_MEMBERS(struct measurement);
};

struct worker_values {
    const struct metric *metric;
    struct numbers values; /* by worker */
};

/* One phase on one thread, timed from the start of the pause. */
struct timeline_span {
    const struct metric *phase;
    uint64_t start_ns;
    uint64_t duration_ns;
};

struct thread_timeline {
    VECTOR_MEMBERS(struct timeline_span);
};

/* Bytes copied out of one NUMA node's regions by the workers of another. */
struct node_traffic {
    int source_node; /* NO_NODE if the heap is interleaved */
    int worker_node;
    uint64_t bytes;
};

struct node_bytes {
    int node; /* NO_NODE if the heap is interleaved */
    uint64_t bytes;
};

/* What a thread on one node measured of the memory of another; nothing if it could not. */
struct node_probe {
    int cpu_node;
    int memory_node;
    struct measurements measurements;
};

struct sample {
    uint64_t fork;
    struct measurements measurements;

    /* What a pause's record holds besides its metrics. */
    bool is_pause;
    enum pause_kind kind;
    bool marking;
    bool evacuation_failed;
    enum answer scored; /* whether the cost models were scored on it */

    /* Details that only some benchmarks take. */
    VECTOR_OF(struct worker_values) per_worker;
    VECTOR_OF(struct thread_timeline) timeline; /* the workers', then the coordinator's */
    VECTOR_OF(struct node_traffic) copied_bytes_by_node;
    VECTOR_OF(struct node_bytes) copied_bytes_to_node;
    VECTOR_OF(struct node_probe) node_matrix;
};

struct samples {
    VECTOR_MEMBERS(struct sample);
};

extern const char *const pause_kind_names[PAUSE_KIND_COUNT];

static inline double count_or_nan(uint64_t count)
{
    return count == NOT_MEASURED ? NAN : (double)count;
}

/* NaN if it is not there. */
double measured_value(const struct measurements *measurements, const struct metric *metric);
void set_measurement(struct measurements *measurements, const struct metric *metric, double value);

/* A stored or derived metric; NaN if the sample has neither. */
double sample_value(const struct sample *sample, const struct metric *metric);
void sample_set(struct sample *sample, const struct metric *metric, double value);
/* Takes NOT_MEASURED. */
void sample_set_count(struct sample *sample, const struct metric *metric, uint64_t count);

/* NULL if the sample has none. */
const struct numbers *sample_per_worker(const struct sample *sample, const struct metric *metric);

void sample_release(struct sample *sample);

/* Gives a sample, which has no metric of a pause yet, all those of the record. */
void sample_add_record(struct sample *sample, const struct pause_record *record);
/* The same, but of those not measured only the main ones: a log may have a million pauses. */
void sample_add_logged_record(struct sample *sample, const struct pause_record *record);
struct pause_record sample_record(const struct sample *sample);

/* The time that cost models predict: initial plus optional object copy. NaN if unknown. */
double sample_copy_ns(const struct sample *sample);

/* Derived from a pause's record. */
extern const struct metric waste_fraction_metric, ns_per_object_metric, gb_per_second_metric;

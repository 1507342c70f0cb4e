/* What a trial reports about its case besides the samples. docs/results.md describes the keys. */
#pragma once

#include "base/answer.h"
#include "base/text.h"

#include <math.h>

/* A small map from numbers to numbers, such as from a node to its pages, in order of insertion. */
struct number_pair {
    uint64_t key;
    double value;
};

struct number_map {
    VECTOR_MEMBERS(struct number_pair);
};

/* Where a worker ran, as the kernel tells it. */
struct worker_place {
    int cpu;
    int node;
    bool pinned;
};

/* Where one kind of data lay, as the kernel tells it. */
struct located_pages {
    struct number_map pages_by_node;
    uint64_t misplaced_pages; /* not on the node that they belong on; NOT_MEASURED if none does */
};

/* Where the heap lay, as the kernel tells it. Counts that it did not tell are NOT_MEASURED. */
struct heap_pages {
    uint64_t heap_bytes;
    uint64_t huge_page_bytes;
    enum answer bound;                                            /* unknown for a JVM's heap */
    struct number_map pages_by_node;                              /* empty if unknown */
    struct located_pages *survivors, *worker_state, *side_tables; /* each NULL if unknown */
};

/* The objects of a heap dump, unreachable ones included. */
struct dump_profile {
    uint64_t objects;
    uint64_t instances;
    uint64_t class_objects;
    uint64_t reference_arrays;
    uint64_t primitive_arrays;
    uint64_t weak_references;
    uint64_t roots;
    uint64_t dangling_references;
    uint64_t bytes;
    uint64_t compressed_bytes; /* with 4-byte references */
    struct numbers instances_of_commonest_classes;
    struct number_map objects_by_size; /* histograms, by each bin's upper bound */
    struct number_map objects_by_fan_out;
};

/* The reachable graph. */
struct graph_profile {
    uint64_t objects;
    uint64_t depth;
    struct number_map ideal_speed_up; /* by the number of workers */
};

/* What a young pause copies, and the longest chain in it: objects that must be copied in turn. */
struct young_work {
    uint64_t objects;
    uint64_t bytes;
    uint64_t chain_objects;
    uint64_t chain_bytes; /* at least; an array counts only its header */
};

/* The least share of the copying that the chain takes, at any cost per object and per byte. */
static inline double chain_share(const struct young_work *work)
{
    if (work->objects == 0)
        return 0;
    return fmin((double)work->chain_objects / (double)work->objects,
                (double)work->chain_bytes / (double)work->bytes);
}

/* What a JVM's own pause did with a snapshot; of a series, the medians. NaN if it did not tell. */
struct captured_pause {
    uint64_t jdk;
    const char *layout;
    uint64_t region_bytes;
    uint64_t pauses;
    double workers;
    double pause_ns;
    double object_copy_ns;
    double copied_bytes;
};

/* The JVM that ran the case. */
struct jvm_run {
    const char *version;
    struct texts flags;
    enum answer interleaved; /* its heap, over the workers' nodes */
};

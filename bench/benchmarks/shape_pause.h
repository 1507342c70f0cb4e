/* One young pause that copies a whole shape, as `copy`, `roofline` and `jvm` all measure it. */
#pragma once

#include "model/benchmark.h"
#include "scenes/shape.h"
#include "trial/heap_setup.h"
#include "trial/trial.h"

struct shape_pause {
    uint64_t eden_bytes;   /* garbage fills eden this far after the shape is built */
    bool probes_bandwidth; /* before each sample, on the same memory */
    bool profiles_graph;   /* in the first fork */
};

/* These four serve a case that has a --shape, and one that has a --heap-dump in its place. */
bool resolve_shape(json_t *params, struct evac_error *error);
const struct shape *shape_of(const json_t *params);
struct heap_demand shape_demand(const json_t *params);
/* In a trial, before the others. */
bool load_shape(struct trial *trial, struct evac_error *error);

/* In the first fork, once the heap is built. */
void note_graph(struct trial *trial, const struct heap *heap);

struct heap_demand shape_pause_demand(const json_t *params, uint64_t eden_bytes);
bool measure_shape_pause(struct trial *trial, struct shape_pause options, struct evac_error *error);

/* If --live fits the workers' caches. */
void warn_if_cached(struct trial *trial);

/* Derived metrics. */
double sample_ns_per_object(const json_t *sample);
double sample_gb_per_second(const json_t *sample);

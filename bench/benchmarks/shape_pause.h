/* One young pause that copies a whole shape, as `copy`, `roofline` and `jvm` all measure it. */
#pragma once

#include "model/benchmark.h"
#include "scenes/dump_shape.h"
#include "trial/heap_setup.h"
#include "trial/trial.h"

struct shape_pause {
    uint64_t eden_bytes;   /* garbage fills eden this far after the shape is built */
    bool probes_bandwidth; /* before each sample, on the same memory */
    bool profiles_graph;   /* in the first fork */
    bool bounds_speed_up;
};

/* These four serve a case that has a --shape, and one that has a --heap-dump in its place. */
bool resolve_shape(struct params *params, struct evac_error *error);
const struct shape *shape_to_build(const struct params *params);
/* Of all of --live, of which the shape itself has `shape_live`. */
struct heap_demand shape_demand(const struct params *params, uint64_t shape_live);
/* In a trial, call this first: it maps the dump, if there is one. */
bool load_shape(struct trial *trial, struct evac_error *error);

struct heap_demand dump_demand(const struct dump_shape *dump, const struct params *params);

/* Gives the case the profile of the graph that the heap holds. Only the first fork does that. */
void note_graph(struct trial *trial, const struct heap *heap);

/* Whether the trial is the one that walks the heap for its curve's bound on speed-up. */
bool measures_young_work(const struct trial *trial);
/* Gives the case the work of a young pause on the heap. Of several heaps, it keeps the one that
 * bounds least. */
void note_young_work(struct trial *trial, const struct heap *heap);

struct heap_demand shape_pause_demand(const struct params *params, uint64_t eden_bytes);
bool measure_shape_pause(struct trial *trial, struct shape_pause options, struct evac_error *error);

extern const struct metric speed_up_metric, speed_over_g1_metric, speed_over_full_engine_metric,
    speed_over_wide_metric;
extern const struct speed_up speed_up_over_one_worker, speed_up_over_g1, speed_up_over_full_engine,
    speed_up_over_wide;
#define PAUSE_SPEED_UPS                                                                 \
    SPEED_UPS(&speed_up_over_one_worker, &speed_up_over_g1, &speed_up_over_full_engine, \
              &speed_up_over_wide)

/* Warns if --live fits the workers' last-level caches. */
void warn_if_cached(struct trial *trial);

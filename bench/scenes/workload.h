/*
 * A workload is a seeded program that really allocates and stores. Its clock is the bytes that it
 * has allocated, counted as laid out wide, and never time or pauses. So every engine, model, layout
 * and eden size meets the same program. Its lengths are in default edens, of four times the live
 * bytes.
 */
#pragma once

#include "scenes/shape.h"

extern const struct parameter workload_parameter, reclaim_ratio_parameter, cache_share_parameter,
    buffered_parameter;

enum { DEFAULT_EDEN_PER_LIVE = 4 };

/* Of eden. A step may also allocate one humongous region. */
#define MAX_STEP_BYTES (12 * KIB)

struct mutator {
    struct builder builder;
    const struct workload *workload;
    size_t live_bytes;
    double reclaim_ratio;
    double cache_share; /* of the heap */
    size_t buffered_bytes;

    size_t root;
    uint64_t steps;
    double next_humongous_step;
};

struct workload {
    const char *name;
    const char *summary;
    /* All that it keeps hangs from one object. No reference is held from one step to the next. */
    struct object *(*build)(struct mutator *mutator);
    void (*step)(struct mutator *mutator, struct object *kept);
    size_t step_bytes; /* of eden, as laid out wide */
    bool allocates_humongous;
    bool has_old_table; /* so it cannot run without marking and mixed pauses */
};

extern const struct workload steady_workload, bursty_workload, humongous_workload,
    shifting_workload, cache_workload;

/* NULL past the last one. */
const struct workload *workload_at(size_t index);

/* NULL if the case has none. */
const struct workload *workload_of(const struct params *params);

void drop_unused_workload_parameters(struct params *params);

/* The case's workload, not yet started. */
struct mutator mutator_for(const struct params *params, struct builder builder);

/* Builds what the workload keeps. False when the heap is full. */
bool mutator_start(struct mutator *mutator);

void mutator_step(struct mutator *mutator);

/* Its clock: the eden bytes that its steps have allocated, as laid out wide. */
static inline uint64_t mutator_wide_bytes(const struct mutator *mutator)
{
    return mutator->steps * mutator->workload->step_bytes;
}

/* Runs until eden holds about so many bytes. False when the heap is full. */
bool mutator_fill_eden(struct mutator *mutator, size_t eden_bytes);

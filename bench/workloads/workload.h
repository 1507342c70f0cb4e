/*
 * A workload is a seeded program that really allocates and stores. It keeps a ring of short chains
 * alive and replaces them in turn, with twice their size in garbage between.
 *
 * Its clock is the bytes that it has allocated, never time or pauses, so every engine, model and
 * eden size meets the same program. Its lengths are in default edens, of four times the live bytes.
 */
#pragma once

#include "workloads/builder.h"

enum { DEFAULT_EDEN_PER_LIVE = 4 };

struct mutator {
    struct builder builder;
    const struct workload *workload;
    size_t live_bytes;
    double reclaim_ratio;
    size_t ring_root;
    uint64_t steps;
    double next_humongous_step;
};

struct workload {
    const char *name;
    const char *summary;
    /* What the ring's next cell is to hold, of 4 KiB; NULL for nothing. */
    struct object *(*next_chain)(struct mutator *mutator);
    bool allocates_humongous;
};

/* NULL past the last one, or for an unknown name. */
const struct workload *workload_at(size_t index);
const struct workload *workload_named(const char *name);

/* With all before `ring_root` set. These are false when the heap is full. */
bool mutator_start(struct mutator *mutator);

/* Runs until eden holds about so many bytes. No reference is kept outside the roots. */
bool mutator_fill_eden(struct mutator *mutator, size_t eden_bytes);

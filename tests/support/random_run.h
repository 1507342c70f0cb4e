/*
 * Random programs, layouts, heaps, plans and marking cycles, with queues and buffers so small that
 * the rare paths are common. Every pause is verified.
 */
#pragma once

#include "support/rig.h"

enum { PAUSES_PER_RUN = 12 };

struct run_recipe {
    const struct engine_type *engine;
    uint64_t seed;
    unsigned pauses;     /* that evacuate; marking and compaction add their own */
    unsigned most_steps; /* of the mutator at a time, which sets the size of the graph */
    unsigned workers;    /* 0 lets the seed choose, up to 8 */
};

struct run_totals {
    uint64_t pauses[PAUSE_KIND_COUNT];
    uint64_t failed_pauses;
    uint64_t optional_pauses;
    uint64_t runs_by_layout[LAYOUT_KINDS];
    size_t most_workers;
    uint64_t metrics[METRIC_COUNT];
    uint64_t counters[MAX_ENGINE_COUNTERS]; /* not 0 if they ever were not */
};

/* Adds to `totals`. A failed check is a cmocka failure. */
void random_run(const struct run_recipe *recipe, struct run_totals *totals);

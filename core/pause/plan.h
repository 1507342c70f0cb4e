/* The plan: what one pause is to do. A benchmark or the policy decides, and the pause obeys. */
#pragma once

#include "engine/thread_state.h"

/* Returns how many optional regions the next increment takes, or 0 for no further increment. */
typedef size_t increment_grant(void *context, size_t optional_done, uint64_t elapsed_ns);

enum redirty_mode {
    REDIRTY_BY_SIZE, /* on as many workers as the cards ask for */
    REDIRTY_SERIAL,  /* as before JDK-8019342 */
    REDIRTY_PARALLEL,
};

/* How the per-thread states are flushed and merged. */
enum merge_mode {
    MERGE_MODE_BY_ENGINE, /* serially if its original does, else on the workers that it takes */
    MERGE_MODE_SERIAL,
    MERGE_MODE_PARALLEL, /* the merge on all workers, and the flush on as many as it takes */
};

struct plan {
    /* Old regions to collect besides all young ones: the initial, then the optional. They must be
     * tracked. */
    struct region *const *old_regions;
    size_t initial_count;
    size_t optional_count;
    increment_grant *grant;
    void *grant_context;

    unsigned tenuring_threshold; /* an object this old is promoted; at most MAX_AGE */
    uint32_t max_survivor_regions;
    bool marking; /* a marking cycle is in progress; only copied to the record */

    enum merge_mode merge;
    enum redirty_mode redirty;

    double fail_rate; /* injected evacuation failure: the share of copies that fail */
    uint64_t fail_seed;
    struct failure_handling on_failure;
};

/* A young pause that promotes as late as possible, with no limit on survivor regions. */
static inline struct plan young_plan(void)
{
    return (struct plan){.tenuring_threshold = MAX_AGE, .max_survivor_regions = UINT32_MAX};
}

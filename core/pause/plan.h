/* What a pause is to do. A benchmark or a policy decides; the pause only carries it out. */
#pragma once

#include "heap/heap.h"

/* How many more optional regions to evacuate in the next increment; 0 ends the pause. */
typedef size_t increment_grant(void *context, size_t optional_done, uint64_t elapsed_ns);

enum redirty_mode {
    REDIRTY_BY_SIZE, /* in parallel if there are enough cards to wake the pool for */
    REDIRTY_SERIAL,  /* as before JDK-8019342 */
    REDIRTY_PARALLEL,
};

struct plan {
    /* Tracked old regions, beside all young ones: first the initial, then the optional. */
    struct region *const *old_regions;
    size_t initial_count;
    size_t optional_count;
    increment_grant *grant;
    void *grant_context;

    unsigned tenuring_threshold; /* an object this old is promoted; at most MAX_AGE */
    uint32_t max_survivor_regions;
    bool marking; /* for the record: a marking cycle is under way */

    bool parallel_merge;
    enum redirty_mode redirty;

    double fail_rate; /* the share of copies that fail as if the heap were full */
    uint64_t fail_seed;
};

static inline struct plan young_plan(void)
{
    return (struct plan){.tenuring_threshold = MAX_AGE, .max_survivor_regions = UINT32_MAX};
}

/* Dynamic work claiming: a shared counter gives each index of a job to exactly one worker. */
#pragma once

#include "platform/basics.h"

#include <stdatomic.h>

struct claim {
    CACHE_ALIGNED atomic_size_t next;
};

/* Call only between parallel phases. */
static inline void claim_reset(struct claim *claim)
{
    atomic_init(&claim->next, 0);
}

/* Claims the next index below `count`. False when none is left. */
static inline bool claim_next(struct claim *claim, size_t count, size_t *index)
{
    /* Relaxed, with no partner: pool_run() published the job, and an index carries no data. The
     * load spares late workers a contended increment when nothing is left. */
    if (atomic_load_explicit(&claim->next, memory_order_relaxed) >= count)
        return false;
    *index = atomic_fetch_add_explicit(&claim->next, 1, memory_order_relaxed);
    return *index < count;
}

struct range {
    size_t first;
    size_t end;
};

/* Like claim_next(), but claims `step` indexes at a time. */
static inline bool claim_range(struct claim *claim, size_t count, size_t step, struct range *range)
{
    size_t index;
    if (!claim_next(claim, divide_up(count, step), &index))
        return false;
    *range = (struct range){index * step, min_size((index + 1) * step, count)};
    return true;
}

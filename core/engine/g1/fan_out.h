/*
 * Parallel scanning of a long array (JDK-8253237). A worker that claims a chunk pushes a few more
 * tasks for the array, until there is one for each worker. No shared task count is needed: the
 * number to push follows from the chunk's index, and in total each chunk gets exactly one task.
 */
#pragma once

#include "platform/basics.h"

struct fan_out {
    size_t limit;  /* the most tasks that one array has at a time */
    size_t factor; /* the most that one task pushes */
};

static inline struct fan_out fan_out_for(unsigned workers)
{
    size_t factor = 31 - (size_t)__builtin_clz(workers);
    return (struct fan_out){workers, factor < 2 ? factor + 1 : factor};
}

/* How many tasks to push after claiming `chunk`, counted from 0. `left` includes that chunk. */
static inline unsigned fan_out_tasks(const struct fan_out *fan_out, size_t chunk, size_t left)
{
    size_t pending = min_size((fan_out->factor - 1) * chunk + 1, min_size(left, fan_out->limit));
    return (unsigned)min_size(fan_out->factor, min_size(left, fan_out->limit + 1) - pending);
}

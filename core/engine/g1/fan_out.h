/*
 * JDK-8253237: whoever claims a chunk of an array pushes a few more tasks for it, until there is
 * one for each worker. Nobody counts the tasks. Their number follows from the chunk's, and in all
 * there is exactly one for each chunk.
 */
#pragma once

#include "platform/basics.h"

struct fan_out {
    size_t limit;  /* of an array's tasks at one time */
    size_t factor; /* the most that one task pushes */
};

static inline struct fan_out fan_out_for(unsigned workers)
{
    size_t factor = 31 - (size_t)__builtin_clz(workers);
    return (struct fan_out){workers, factor < 2 ? factor + 1 : factor};
}

/* For the claimer of `chunk`, counted from 0. `left` includes that chunk. */
static inline unsigned fan_out_tasks(const struct fan_out *fan_out, size_t chunk, size_t left)
{
    size_t pending = min_size((fan_out->factor - 1) * chunk + 1, min_size(left, fan_out->limit));
    return (unsigned)min_size(fan_out->factor, min_size(left, fan_out->limit + 1) - pending);
}

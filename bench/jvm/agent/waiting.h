/* The agent's clock, and waits with a limit. */
#pragma once

#include "platform/basics.h"
#include "platform/clock.h"

#include <pthread.h>

static inline double monotonic_seconds(void)
{
    return (double)now_ns() / NS_PER_SECOND;
}

/* False once the deadline, by monotonic_seconds(), has passed. */
static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    struct timespec limit = timespec_of((uint64_t)(deadline * NS_PER_SECOND));
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &limit) == 0;
}

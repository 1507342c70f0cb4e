/* The agent's clock, and waits with a limit. */
#pragma once

#include "platform/basics.h"

#include <pthread.h>
#include <time.h>

static inline double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* False once the deadline, by monotonic_seconds(), has passed. */
static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    struct timespec limit = {.tv_sec = (time_t)deadline};
    limit.tv_nsec = (long)((deadline - (double)limit.tv_sec) * 1e9);
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &limit) == 0;
}

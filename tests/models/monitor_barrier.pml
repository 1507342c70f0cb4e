/*
 * monitor_barrier() of core/work/monitor.c, crossed several times with no pause between.
 * Each crossing has one decision, made after all have arrived and before any leaves.
 */
#include "threads.inc"

#define CROSSINGS 3

bool lock;
byte barrier;
byte arrived;
byte monitor_crossing;

/* Not in the C. */
byte calls[WORKERS];
byte decisions;

inline decide()
{
    atomic {
        decisions++;
        assert(calls[0] == decisions && calls[1] == decisions && calls[2] == decisions)
    }
}

inline monitor_barrier()
{
    pthread_mutex_lock(lock);
    crossing = monitor_crossing;
    arrived++;
    if
    :: arrived == WORKERS ->
        decide();
        arrived = 0;
        monitor_crossing++;
#ifdef BREAK_END_WAKES_ONE
        pthread_cond_signal(barrier)
#else
        pthread_cond_broadcast(barrier)
#endif
    :: else
    fi;
    do
    :: monitor_crossing == crossing ->
        pthread_cond_wait(barrier, lock);
#ifdef BREAK_TRUST_WAKE_UP
        break
#endif
    :: else -> break
    od;
    pthread_mutex_unlock(lock)
}

active [WORKERS] proctype worker()
{
    byte crossing;
    do
    :: calls[me] < CROSSINGS ->
        calls[me]++;
        monitor_barrier();
        assert(decisions == calls[me])
    :: else -> break
    od
}

/*
 * core/work/spin_master_terminator.c. For what is checked, see stealing.inc.
 * A napper may sleep through tasks until its timeout, but must never need that to see the end.
 */
#include "stealing.inc"

bool lock;
byte wake_up;
byte offered;
bool has_master;

#define all_offered (offered == WORKERS)

inline wake_for_tasks()
{
    if
    :: tasks >= offered - 1 -> pthread_cond_broadcast(wake_up)
    :: else /* signalling takes four workers, and only does what a timeout may do anyway */
    fi
}

inline spin_as_master()
{
    has_master = true;
    patient = true;
    do
    :: patient && tasks == 0 && !all_offered ->
        pthread_mutex_unlock(lock);
        if /* backoff_step() */
        :: patient = true
        :: patient = false
        fi;
        queue_set_visible_tasks(tasks, SIZE_MAX);
        pthread_mutex_lock(lock)
    :: else -> patient = false; break
    od;
    has_master = false;
    if
    :: tasks > 0 -> wake_for_tasks(); saw_tasks = true; tasks = 0
    :: else
    fi
}

inline nap()
{
    pthread_cond_timedwait(wake_up, lock);
    if
    :: !all_offered -> queue_set_visible_tasks(tasks, 1); saw_tasks = tasks > 0; tasks = 0
    :: else
    fi
}

inline offer()
{
    pthread_mutex_lock(lock);
    offered++;
    if
#ifdef BREAK_END_WAKES_ONE
    :: all_offered -> pthread_cond_signal(wake_up)
#else
    :: all_offered -> pthread_cond_broadcast(wake_up)
#endif
    :: else
    fi;
    do
    :: !saw_tasks && !all_offered ->
        if
        :: !has_master -> spin_as_master()
        :: else
        fi;
        if
#ifdef BREAK_NO_RECHECK
        :: !saw_tasks -> nap()
#else
        :: !saw_tasks && !all_offered -> nap()
#endif
        :: else
        fi
    :: else -> break
    od;
#ifdef BREAK_WITHDRAW_WHEN_FULL
    terminated = !saw_tasks;
#else
    terminated = all_offered;
#endif
    saw_tasks = false;
#ifndef BREAK_STAY_OFFERED
    if
    :: !terminated -> offered--
    :: else
    fi;
#endif
    pthread_mutex_unlock(lock)
}

inline announce()
{
    skip
}

active [WORKERS] proctype worker()
{
    byte tasks;
    bool patient, saw_tasks;
    steal_until_terminated()
}

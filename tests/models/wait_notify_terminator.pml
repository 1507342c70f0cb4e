/*
 * core/work/wait_notify_terminator.c over monitor.c. For what is checked, see stealing.inc; also,
 * the end of a round leaves the monitor ready for the next.
 * A waiter may miss the news of a task, as monitor.h allows, but never that of the end.
 */
#include "stealing.inc"

bool lock;
byte work;
byte waiting;
byte monitor_round;

inline monitor_notify()
{
    if
    :: waiting == 0
    :: else ->
        pthread_mutex_lock(lock);
        pthread_cond_signal(work);
        pthread_mutex_unlock(lock)
    fi
}

inline wait_once()
{
#ifdef BREAK_NO_RECHECK
    pthread_mutex_unlock(lock);
    pthread_mutex_lock(lock);
#endif
    pthread_cond_wait(work, lock)
}

/* Sets `terminated` if there is no work. Only the lock's holder writes `waiting`. */
inline monitor_await_work()
{
    pthread_mutex_lock(lock);
    round = monitor_round;
    waiting++;
    do
    :: monitor_round == round ->
        queue_set_visible_tasks(tasks, 1);
        if
        :: tasks > 0 -> break
        :: else ->
            if
            :: waiting < WORKERS -> wait_once()
            :: else ->
#ifndef BREAK_COUNT_KEPT
                waiting = 0;
#endif
                monitor_round++;
#ifdef BREAK_END_WAKES_ONE
                pthread_cond_signal(work)
#else
                pthread_cond_broadcast(work)
#endif
            fi
        fi
    :: else -> break
    od;
    terminated = monitor_round != round;
#ifndef BREAK_STAY_OFFERED
    if
    :: !terminated -> waiting--
    :: else
    fi;
#endif
    pthread_mutex_unlock(lock)
}

inline offer()
{
    monitor_await_work()
}

inline announce()
{
    if
    :: true -> monitor_notify()
    :: true /* not every push is announced */
    fi
}

active [WORKERS] proctype worker()
{
    byte round, tasks;
    steal_until_terminated();
    assert(waiting == 0)
}

/* core/work/classic_terminator.c. For what is checked, see stealing.inc. */
#include "stealing.inc"

byte offered;

/* Nobody sleeps for good, but a spin that nothing can end is as bad, so it blocks like a wait. */
inline backoff_step()
{
    if
    :: true -> offered >= WORKERS || deque_size[0] + deque_size[1] + deque_size[2] > 0
    :: true
    fi
}

/* Sets `terminated` if it fails. */
inline withdraw()
{
#if defined(BREAK_STAY_OFFERED)
    skip
#elif defined(BREAK_WITHDRAW_WHEN_FULL)
    offered--
#else
    seen = offered;
    do
    :: seen < WORKERS ->
        atomic {
            if
            :: offered == seen -> offered = seen - 1; seen = 0; break
            :: seen = offered /* a weak CAS may always fail */
            fi
        }
    :: else -> terminated = true; break
    od
#endif
}

inline offer()
{
#ifdef BREAK_SPLIT_INCREMENT
    seen = offered;
    offered = seen + 1;
#else
    offered++;
#endif
    do
    :: offered < WORKERS ->
        backoff_step();
        queue_set_visible_tasks(tasks, 1);
        if
        :: tasks > 0 -> withdraw(); break
        :: else
        fi
    :: else -> terminated = true; break
    od
}

inline announce()
{
    skip
}

active [WORKERS] proctype worker()
{
    byte seen, tasks;
    steal_until_terminated()
}

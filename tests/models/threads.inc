/*
 * Workers, and the ways in which they wait.
 *
 * A wait that can end by itself (a timeout, a spurious wake-up, a spin) chooses as it begins
 * between ending so and lasting until it is woken. The search tries both, so every early return is
 * covered, and yet none can rescue a lost wake-up: that shows as an invalid end state.
 */
#define WORKERS 3
#define me _pid
#define bit_of(worker) (1 << (worker))

inline pthread_mutex_lock(mutex)
{
    atomic { !mutex -> mutex = true }
}

inline pthread_mutex_unlock(mutex)
{
    mutex = false
}

/* A condition variable has a bit for each sleeper. */
inline pthread_cond_wait(cond, mutex)
{
    if
    :: atomic { mutex = false; cond = cond | bit_of(me) }
    :: mutex = false
    fi;
    atomic { !(cond & bit_of(me)) && !mutex -> mutex = true }
}

#define pthread_cond_timedwait pthread_cond_wait

inline pthread_cond_signal(cond)
{
    atomic {
        if
        :: cond & bit_of(0) -> cond = cond & ~bit_of(0)
        :: cond & bit_of(1) -> cond = cond & ~bit_of(1)
        :: cond & bit_of(2) -> cond = cond & ~bit_of(2)
        :: else
        fi
    }
}

inline pthread_cond_broadcast(cond)
{
    cond = 0
}

/*
 * core/work/stealing.c, round the offer() and announce() of the model that includes it.
 * No worker leaves while a task is unfinished, and none goes back to work once another has left.
 *
 * A deque is only its size here, as deque.pml shows that each task is taken once. Any task may
 * make more, without end, so one search covers phases of every length.
 */
#include "threads.inc"

#define DEQUE_TASKS 2
#define SIZE_MAX 255

byte deque_size[WORKERS];

/* Not in the C. Each worker starts with a task in hand. */
byte unfinished = WORKERS;
bool has_ended;

/* WRONG_HINTS adds torn and stale readings, which a sound terminator must survive. */
inline add_deque_size_hint(sum, worker)
{
    if
    :: sum = sum + deque_size[worker]
#ifdef WRONG_HINTS
    :: sum++
    :: skip
#endif
    fi
}

inline queue_set_visible_tasks(sum, enough)
{
    sum = 0;
    do
    :: i < WORKERS && sum < enough -> atomic { add_deque_size_hint(sum, i); i++ }
    :: else -> i = 0; break
    od
}

/* Runs the task in hand, then all that the worker's own queue holds. */
inline run_stolen_task()
{
    do
    :: atomic { deque_size[me] < DEQUE_TASKS -> deque_size[me]++; unfinished++ }; /* queue_push() */
        announce()
    :: atomic { deque_size[me] > 0 -> deque_size[me]--; unfinished-- } /* queue_next() */
    :: atomic { deque_size[me] == 0 -> unfinished-- }; break
    od
}

/* Any victim, and any try may miss. A miss writes nothing, so only the last try is a step. */
inline steal()
{
    atomic {
        if
        :: deque_size[0] > 0 -> deque_size[0]--; has_task = true
        :: deque_size[1] > 0 -> deque_size[1]--; has_task = true
        :: deque_size[2] > 0 -> deque_size[2]--; has_task = true
        :: has_task = false
        fi
    }
}

/* Begins with the drain that its callers do first. */
inline steal_until_terminated()
{
    bool has_task = true, terminated;
    byte i;
    do
    :: has_task -> run_stolen_task(); steal()
    :: else ->
        offer();
        if
        :: terminated -> atomic { assert(unfinished == 0); has_ended = true }; break
        :: else -> assert(!has_ended); steal()
        fi
    od
}

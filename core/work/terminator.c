/* The table of terminators, and the backoff that the spinning ones share. */
#include "work/terminator.h"

#include <sched.h>
#include <string.h>

static const struct terminator_type *const terminators[] = {
    &classic_terminator,
    &spin_master_terminator,
    &wait_notify_terminator,
};

const struct terminator_type *terminator_at(size_t index)
{
    return index < COUNT_OF(terminators) ? terminators[index] : NULL;
}

const struct terminator_type *terminator_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(terminators); i++)
        if (strcmp(terminators[i]->name, name) == 0)
            return terminators[i];
    return NULL;
}

bool backoff_step(struct backoff *backoff)
{
    enum { STEPS_BEFORE_SLEEP = 5001, CYCLE = 12, SHORTEST_SPIN = 8, LONGEST_SPIN = 4096 };
    if (backoff->steps == STEPS_BEFORE_SLEEP) {
        backoff->steps = 0;
        return false;
    }
    unsigned step = backoff->steps++ % CYCLE;
    if (step == CYCLE - 1) {
        sched_yield();
        return true;
    }
    for (size_t spins = min_size((size_t)SHORTEST_SPIN << step, LONGEST_SPIN); spins > 0; spins--)
        cpu_relax();
    return true;
}

#include "engine/engine.h"

#include <string.h>

static const struct engine_type *const engines[] = {
    &g1_engine,
    &tuned_engine,
};

const struct engine_type *engine_at(size_t index)
{
    return index < COUNT_OF(engines) ? engines[index] : NULL;
}

const struct engine_type *engine_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++)
        if (strcmp(engines[i]->name, name) == 0)
            return engines[i];
    return NULL;
}

void flush_labs(struct thread_state *state)
{
    labs_retire(&state->labs);
}

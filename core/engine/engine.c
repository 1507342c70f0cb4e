/* The table of engines, built in and extra, and look-ups in it. */
#include "engine/engine.h"

#include "engine/forwarding.h"
#include "extra_engines.h" /* written by scripts/list-engines, from make's EXTRA_ENGINES */

#include <string.h>

#define DECLARE(engine) extern const struct engine_type engine;
EXTRA_ENGINES(DECLARE)

#define ADDRESS(engine) &(engine),
static const struct engine_type *const engines[] = {&g1_engine, &copy_forward_engine, &tuned_engine,
                                                    EXTRA_ENGINES(ADDRESS)};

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

unsigned engine_tactic_bit(const struct engine_type *engine, const char *name)
{
    for (unsigned i = 0; i < MAX_TACTICS && engine->tactics[i].name; i++)
        if (strcmp(engine->tactics[i].name, name) == 0)
            return 1U << i;
    return 0;
}

const struct engine_setting *engine_setting_named(const struct engine_type *engine, const char *key)
{
    for (size_t i = 0; i < MAX_SETTINGS && engine->settings[i].key; i++)
        if (strcmp(engine->settings[i].key, key) == 0)
            return &engine->settings[i];
    return NULL;
}

struct object *survivor_by_mark(const struct heap *heap, struct object *object)
{
    (void)heap;
    return forwarded_survivor(object);
}

void flush_labs(struct thread_state *state)
{
    labs_retire(&state->labs);
}

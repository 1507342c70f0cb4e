/* A batch of root slots, which the pause collects and passes to the engine in one indirect call. */
#pragma once

#include "engine/engine.h"
#include "engine/references.h"

struct slot_batch {
    struct engine *engine;
    struct thread_state *state;
    size_t count;
    struct slot *slots[256];
};

static inline void batch_flush(struct slot_batch *batch)
{
    if (batch->count > 0)
        batch->engine->type->visit_slots(batch->engine, batch->state, batch->slots, batch->count);
    batch->count = 0;
}

/*
 * Adds the slot if its target is in the collection set, and otherwise only notes
 * the reference. No slot may be added twice in one increment.
 */
static ALWAYS_INLINE void batch_add(struct layout layout, struct slot_batch *batch,
                                    struct slot *slot)
{
    struct object *target = slot_load(layout, slot);
    if (!target)
        return;
    struct region_summary region = *view_summary(&batch->state->view, target);
    if (region.role != ROLE_EVACUATED) {
        note_reference(batch->state, slot, target, region);
        return;
    }
    batch->slots[batch->count++] = slot;
    if (batch->count == COUNT_OF(batch->slots))
        batch_flush(batch);
}

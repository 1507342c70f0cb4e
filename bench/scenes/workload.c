#include "scenes/workload.h"

#include "base/support.h"
#include "heap/roots.h"

static const struct workload *const workloads[] = {
    &steady_workload, &bursty_workload, &humongous_workload, &shifting_workload, &cache_workload,
};

const struct workload *workload_at(size_t index)
{
    return index < COUNT_OF(workloads) ? workloads[index] : NULL;
}

const struct workload *workload_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (same_text(workloads[i]->name, name))
            return workloads[i];
    return NULL;
}

bool mutator_start(struct mutator *mutator)
{
    struct builder *builder = &mutator->builder;
    mutator->root = builder->heap->roots.count;
    struct object *kept = mutator->workload->build(mutator);
    add_root(&builder->heap->roots, kept);
    return !builder->is_full;
}

void mutator_step(struct mutator *mutator)
{
    mutator->workload->step(mutator, slot_load(&mutator->builder.heap->roots.slots[mutator->root]));
    mutator->steps++;
}

bool mutator_fill_eden(struct mutator *mutator, size_t eden_bytes)
{
    struct builder *builder = &mutator->builder;
    do
        mutator_step(mutator);
    while (!builder->is_full && heap_eden_bytes(builder->heap) + 2 * MAX_STEP_BYTES <= eden_bytes);
    return !builder->is_full;
}

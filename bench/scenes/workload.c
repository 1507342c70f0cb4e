#include "scenes/workload.h"

#include "heap/roots.h"
#include "model/common_parameters.h"

static const struct workload *const workloads[] = {
    &steady_workload, &bursty_workload, &humongous_workload, &shifting_workload, &cache_workload,
};

const struct workload *workload_at(size_t index)
{
    return index < COUNT_OF(workloads) ? workloads[index] : NULL;
}

static DEFINE_NAMES(workload_name_at, workload_at);
DEFINE_PARAMETER(workload, "the program that runs between pauses",
                 .choices = {.name_at = workload_name_at}, .is_input = true);
DEFINE_PARAMETER(reclaim_ratio,
                 "humongous bytes that die in each default eden, over the live bytes",
                 .unit = UNIT_RATIO, .max = 16);
DEFINE_PARAMETER(cache_share, "the share of the heap that the cache workload's table takes",
                 .unit = UNIT_FRACTION, .max = 1);
DEFINE_PARAMETER(
    buffered, "bytes of its latest 1 KiB arrays that the cache workload keeps alive (auto: none)",
    .unit = UNIT_BYTES, .min = KIB, .max = TIB, .has_auto = true);

const struct workload *workload_of(const struct params *params)
{
    return workload_at(param_choice(params, &workload_parameter));
}

void drop_unused_workload_parameters(struct params *params)
{
    const struct workload *workload = workload_of(params);
    if (!workload->allocates_humongous)
        DROP_PARAMS(params, &reclaim_ratio_parameter);
    if (!workload->has_old_table)
        DROP_PARAMS(params, &cache_share_parameter, &buffered_parameter);
}

struct mutator mutator_for(const struct params *params, struct builder builder)
{
    return (struct mutator){
        .builder = builder,
        .workload = workload_of(params),
        .live_bytes = param_count(params, &live_parameter),
        .reclaim_ratio = param_number(params, &reclaim_ratio_parameter),
        .cache_share = param_number(params, &cache_share_parameter),
        .buffered_bytes = param_count(params, &buffered_parameter),
    };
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
    mutator->workload->step(mutator, root_load(&mutator->builder.heap->roots, mutator->root));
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

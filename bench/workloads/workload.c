#include "workloads/workload.h"

#include "harness/support.h"
#include "heap/roots.h"

enum {
    CHAIN_BYTES = 4096,
    GARBAGE_ARRAYS = 8, /* of 1 KiB, after each chain */
    STEP_BYTES = CHAIN_BYTES + GARBAGE_ARRAYS * 1024,
    EDENS_PER_PHASE = 7,
};

static double steps_per_eden(const struct mutator *mutator)
{
    return (double)(DEFAULT_EDEN_PER_LIVE * mutator->live_bytes) / STEP_BYTES;
}

static bool in_odd_phase(const struct mutator *mutator)
{
    return (uint64_t)((double)mutator->steps / (EDENS_PER_PHASE * steps_per_eden(mutator))) % 2;
}

static struct object *chain_of_nodes(struct mutator *mutator)
{
    struct object *head = NULL;
    for (size_t i = 0; i < CHAIN_BYTES / NODE_BYTES; i++) {
        struct object *node = new_node(&mutator->builder);
        link_to(&mutator->builder, node, 0, head);
        head = node;
    }
    return head;
}

static struct object *chain_of_arrays(struct mutator *mutator)
{
    struct builder *builder = &mutator->builder;
    struct object *head = NULL;
    for (size_t i = 0; i < CHAIN_BYTES / KIB; i++) {
        struct object *node = new_node(builder);
        link_to(builder, node, 0, head);
        link_to(builder, node, 1, new_bytes(builder, KIB - NODE_BYTES - HEADER_BYTES));
        head = node;
    }
    return head;
}

static struct object *bursty_chain(struct mutator *mutator)
{
    struct object *chain = chain_of_nodes(mutator);
    return in_odd_phase(mutator) && random_below(&mutator->builder.random, 200) != 0 ? NULL : chain;
}

static struct object *shifting_chain(struct mutator *mutator)
{
    return in_odd_phase(mutator) ? chain_of_arrays(mutator) : chain_of_nodes(mutator);
}

static const struct workload workloads[] = {
    {"steady", "a ring of small linked nodes keeps a constant volume alive", chain_of_nodes, false},
    {"bursty", "survival alternates between heavy and almost none", bursty_chain, false},
    {"humongous", "steady, plus humongous arrays that die at once", chain_of_nodes, true},
    {"shifting", "survivors alternate between 32-byte nodes and 1 KiB arrays", shifting_chain,
     false},
};

const struct workload *workload_at(size_t index)
{
    return index < COUNT_OF(workloads) ? &workloads[index] : NULL;
}

const struct workload *workload_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (same_text(workloads[i].name, name))
            return &workloads[i];
    return NULL;
}

/* Each array takes one region. The gaps between them vary from a half to one and a half times
 * their mean, so the bytes reclaimed vary a little from pause to pause, as they would in a program.
 */
static void schedule_humongous(struct mutator *mutator)
{
    double per_eden = mutator->reclaim_ratio * (double)mutator->live_bytes /
                      (double)mutator->builder.heap->region_bytes;
    mutator->next_humongous_step +=
        steps_per_eden(mutator) / per_eden * (0.5 + random_fraction(&mutator->builder.random));
}

static void step(struct mutator *mutator)
{
    struct builder *builder = &mutator->builder;
    struct object *ring = slot_load(&builder->heap->roots.slots[mutator->ring_root]);
    link_to(builder, ring, mutator->steps % ring->length, mutator->workload->next_chain(mutator));
    for (size_t i = 0; i < GARBAGE_ARRAYS; i++)
        new_object(builder, CLASS_BYTE_ARRAY, KIB - HEADER_BYTES);
    while ((double)mutator->steps >= mutator->next_humongous_step) {
        new_object(builder, CLASS_BYTE_ARRAY, (uint32_t)(builder->heap->region_bytes / 4 * 3));
        schedule_humongous(mutator);
    }
    mutator->steps++;
}

bool mutator_start(struct mutator *mutator)
{
    struct builder *builder = &mutator->builder;
    if (mutator->workload->allocates_humongous && mutator->reclaim_ratio > 0)
        schedule_humongous(mutator);
    else
        mutator->next_humongous_step = INFINITY;
    mutator->ring_root = builder->heap->roots.count;
    struct object *ring = new_references(builder, mutator->live_bytes / CHAIN_BYTES);
    return ring && root_set_add(&builder->heap->roots, ring);
}

bool mutator_fill_eden(struct mutator *mutator, size_t eden_bytes)
{
    struct builder *builder = &mutator->builder;
    do
        step(mutator);
    while (!builder->is_full &&
           heap_eden_bytes(builder->heap) + 2 * (size_t)STEP_BYTES <= eden_bytes);
    return !builder->is_full;
}

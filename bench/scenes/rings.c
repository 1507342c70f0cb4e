/*
 * Workloads that keep a ring of short chains alive, and replace them in turn. After each chain they
 * allocate twice its size in garbage.
 */
#include "scenes/workload.h"

#include <math.h>

enum {
    CHAIN_BYTES = 4096,
    GARBAGE_ARRAYS = 8, /* of 1 KiB, after each chain */
    STEP_BYTES = CHAIN_BYTES + GARBAGE_ARRAYS * 1024,
    EDENS_PER_PHASE = 7,
};

_Static_assert(STEP_BYTES <= MAX_STEP_BYTES, "a step fits what the policy leaves room for");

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
        link_to(builder, node, 1, new_bytes(builder, KIB - NODE_BYTES - WIDE_HEADER_BYTES));
        head = node;
    }
    return head;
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

static struct object *build_ring(struct mutator *mutator)
{
    if (mutator->workload->allocates_humongous && mutator->reclaim_ratio > 0)
        schedule_humongous(mutator);
    else
        mutator->next_humongous_step = INFINITY;
    return new_references(&mutator->builder, mutator->live_bytes / CHAIN_BYTES);
}

static void replace_chain(struct mutator *mutator, struct object *ring, struct object *chain)
{
    struct builder *builder = &mutator->builder;
    link_to(builder, ring, mutator->steps % count_slots(builder, ring), chain);
    new_garbage(builder, GARBAGE_ARRAYS);
    if ((double)mutator->steps >= mutator->next_humongous_step) {
        new_object(builder, CLASS_BYTE_ARRAY, (uint32_t)(builder->heap->region_bytes / 4 * 3));
        schedule_humongous(mutator);
    }
}

static void steady_step(struct mutator *mutator, struct object *ring)
{
    replace_chain(mutator, ring, chain_of_nodes(mutator));
}

static void bursty_step(struct mutator *mutator, struct object *ring)
{
    struct object *chain = chain_of_nodes(mutator);
    bool is_dropped = in_odd_phase(mutator) && random_below(&mutator->builder.random, 200) != 0;
    replace_chain(mutator, ring, is_dropped ? NULL : chain);
}

static void shifting_step(struct mutator *mutator, struct object *ring)
{
    replace_chain(mutator, ring,
                  in_odd_phase(mutator) ? chain_of_arrays(mutator) : chain_of_nodes(mutator));
}

const struct workload steady_workload = {
    "steady", "a ring of small linked nodes keeps a constant volume alive", build_ring, steady_step,
    .step_bytes = STEP_BYTES};
const struct workload bursty_workload = {"bursty",
                                         "survival alternates between heavy and almost none",
                                         build_ring, bursty_step, .step_bytes = STEP_BYTES};
const struct workload humongous_workload = {"humongous",
                                            "steady, plus humongous arrays that die at once",
                                            build_ring,
                                            steady_step,
                                            .step_bytes = STEP_BYTES,
                                            .allocates_humongous = true};
const struct workload shifting_workload = {
    "shifting", "survivors alternate between small nodes and 1 KiB arrays", build_ring,
    shifting_step, .step_bytes = STEP_BYTES};

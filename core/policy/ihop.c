/* The static and the adaptive IHOP threshold. */
#include "policy/ihop.h"

#include <math.h>

#define SAMPLE_WEIGHT 0.05
#define STATIC_SHARE 0.45  /* InitiatingHeapOccupancyPercent */
#define RESERVE_SHARE 0.10 /* G1ReservePercent */
#define WASTE_SHARE 0.05   /* G1HeapWastePercent */

void ihop_add_marking_time(struct ihop *ihop, double mutator_ns)
{
    sequence_add_weighted(&ihop->marking_ns, mutator_ns, SAMPLE_WEIGHT);
}

void ihop_add_allocation(struct ihop *ihop, double old_bytes, double mutator_ns, double young_bytes)
{
    if (mutator_ns > 0)
        sequence_add_weighted(&ihop->old_bytes_per_ns, old_bytes / mutator_ns, SAMPLE_WEIGHT);
    ihop->young_bytes = young_bytes;
}

bool ihop_is_adaptive(const struct ihop *ihop, const struct policy_config *config)
{
    return !config->static_ihop && ihop->marking_ns.count >= ENOUGH_SAMPLES &&
           ihop->old_bytes_per_ns.count >= ENOUGH_SAMPLES;
}

double ihop_threshold_bytes(const struct ihop *ihop, const struct policy_config *config,
                            uint32_t capacity_regions)
{
    /* With split memory, only the old partition counts, and it needs no room for young regions. */
    double most = config->max_regions - config->fast_regions,
           capacity = most * capacity_regions / config->max_regions;
    if (!ihop_is_adaptive(ihop, config))
        return STATIC_SHARE * capacity * config->region_bytes;
    double target_regions =
        fmin(most * (1 - RESERVE_SHARE - WASTE_SHARE), capacity * (1 - WASTE_SHARE));
    double during_marking = sequence_predict(&ihop->marking_ns, config->sigma) *
                            sequence_predict(&ihop->old_bytes_per_ns, config->sigma);
    return fdim(target_regions * config->region_bytes,
                during_marking + (config->fast_regions > 0 ? 0 : ihop->young_bytes));
}

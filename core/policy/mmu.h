/* Minimum mutator utilisation: no window of the pause interval may hold more than one goal of
 * pause. */
#pragma once

#include "policy/facts.h"

enum { MMU_PAUSES = 64 };

/* All zeros has seen no pause. Full collections are not entered. */
struct mmu_tracker {
    size_t count; /* ever; the ring holds the last ones */
    struct {
        double start_ns;
        double end_ns;
    } ring[MMU_PAUSES];
};

void mmu_add_pause(struct mmu_tracker *tracker, double start_ns, double end_ns);

/* The shortest wait after which a pause of that length keeps the promise. */
double mmu_delay_ns(const struct mmu_tracker *tracker, const struct policy_config *config,
                    double now_ns, double pause_ns);

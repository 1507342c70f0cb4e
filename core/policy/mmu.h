/*
 * Minimum mutator utilisation (MMU): in any window as long as the pause interval, pauses may take
 * no more than the pause goal in total.
 */
#pragma once

#include "policy/facts.h"

enum { MMU_PAUSES = 64 };

/* A zeroed struct has seen no pause. Full collections are not recorded. */
struct mmu_tracker {
    size_t count; /* all pauses so far; the ring holds the latest */
    struct {
        double start_ns;
        double end_ns;
    } ring[MMU_PAUSES];
};

void mmu_add_pause(struct mmu_tracker *tracker, double start_ns, double end_ns);

/* The shortest wait after which a pause of that length meets the MMU. */
double mmu_delay_ns(const struct mmu_tracker *tracker, const struct policy_config *config,
                    double now_ns, double pause_ns);

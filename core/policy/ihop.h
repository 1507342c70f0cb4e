/*
 * The initiating heap occupancy (IHOP), at which marking starts: early enough that mixed pauses
 * begin before the old generation is full.
 */
#pragma once

#include "policy/facts.h"
#include "policy/sequence.h"

/* A zeroed struct has no samples. */
struct ihop {
    struct sequence marking_ns; /* mutator time from a concurrent start to its first mixed pause */
    struct sequence old_bytes_per_ns; /* old allocation rate, in mutator time */
    double young_bytes;
};

void ihop_add_marking_time(struct ihop *ihop, double mutator_ns);
void ihop_add_allocation(struct ihop *ihop, double old_bytes, double mutator_ns,
                         double young_bytes);

bool ihop_is_adaptive(const struct ihop *ihop, const struct policy_config *config);

/* Marking starts when old and humongous regions take more than this. */
double ihop_threshold_bytes(const struct ihop *ihop, const struct policy_config *config,
                            uint32_t capacity_regions);

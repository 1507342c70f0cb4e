/* Growing the heap when too much of the time goes to pauses. */
#pragma once

#include "policy/facts.h"

/* A zeroed struct has seen no pause over the threshold. */
struct heap_sizing {
    unsigned pauses_over; /* pauses whose short-term ratio was over the threshold */
    double ratio_sum;     /* of those pauses */
    unsigned pauses_since_first;
};

/* The share of time that pauses may take before the heap grows. It is lower for a small heap. */
double pause_ratio_threshold(const struct policy_config *config, uint32_t capacity_regions);

/* Call after each pause. Returns how many regions to add, usually 0. */
uint32_t choose_expansion(struct heap_sizing *sizing, const struct policy_config *config,
                          uint32_t capacity_regions, double short_ratio, double long_ratio);

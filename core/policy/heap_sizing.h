/* Growing the heap when too much of the time goes to pauses. */
#pragma once

#include "policy/facts.h"

/* All zeros has seen no pause over the threshold. */
struct heap_sizing {
    unsigned pauses_over; /* pauses whose short ratio was over it */
    double ratio_sum;
    unsigned pauses_since_first;
};

/* The share of time that pauses may take. A small heap grows more readily. */
double pause_ratio_threshold(const struct policy_config *config, uint32_t capacity_regions);

/* After each pause: how many regions to add, mostly 0. */
uint32_t choose_expansion(struct heap_sizing *sizing, const struct policy_config *config,
                          uint32_t capacity_regions, double short_ratio, double long_ratio);

/* How many regions the young generation may have before the next pause, and who stays in it. */
#pragma once

#include "heap/object.h"
#include "policy/forecast.h"

struct young_target {
    uint32_t regions;      /* survivors and eden */
    uint32_t unrestrained; /* before the reserve, for IHOP */
    uint32_t least;
    uint32_t most;
    const char *reason;
};

/* Regions that are kept free against a pause that copies more than was forecast. */
uint32_t reserve_regions(uint32_t capacity_regions);

/* In time, and with room left for its survivors. `free_regions` is without the reserve. */
bool eden_will_fit(const struct forecast *forecast, uint32_t eden_regions, uint32_t free_regions);

/* `free_regions` is as the last pause left it, and `mmu_delay_ns` is from then. */
struct young_target choose_young_target(const struct forecast *forecast, uint32_t free_regions,
                                        double mmu_delay_ns);

struct tenuring {
    unsigned threshold;
    uint32_t max_survivor_regions;
};

/* `age_bytes` is what the last pause copied into survivor regions. */
struct tenuring choose_tenuring(const struct policy_config *config, uint32_t young_target,
                                uint32_t available_regions, const uint64_t age_bytes[MAX_AGE + 1]);

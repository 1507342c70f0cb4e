/* The young generation's target size, and the tenuring threshold. */
#pragma once

#include "heap/object.h"
#include "policy/forecast.h"

struct young_target {
    uint32_t regions;      /* survivors and eden */
    uint32_t unrestrained; /* the target before the reserve limits it, for IHOP */
    uint32_t least;
    uint32_t most;
    const char *reason;
};

/* Regions that are kept free against a pause that copies more than was forecast. */
uint32_t reserve_regions(uint32_t capacity_regions);

/*
 * True if such an eden meets the pause goal and leaves room for its survivors. `free_regions`
 * excludes the reserve.
 */
bool eden_will_fit(const struct forecast *forecast, uint32_t eden_regions, uint32_t free_regions);

/* `free_regions` and `mmu_delay_ns` are the values at the end of the last pause. */
struct young_target choose_young_target(const struct forecast *forecast, uint32_t free_regions,
                                        double mmu_delay_ns);

struct tenuring {
    unsigned threshold;
    uint32_t max_survivor_regions;
};

/* `age_bytes` is the last pause's age table. */
struct tenuring choose_tenuring(const struct policy_config *config, uint32_t young_target,
                                uint32_t available_regions, const uint64_t age_bytes[MAX_AGE + 1]);

/* Sizing the young generation for the pause goal, and choosing the tenuring threshold. */
#include "policy/young_sizing.h"

#include <math.h>

enum {
    RESERVE_PERCENT = 10,         /* G1ReservePercent */
    LEAST_YOUNG_PERCENT = 5,      /* G1NewSizePercent */
    MOST_YOUNG_PERCENT = 60,      /* G1MaxNewSizePercent */
    SURVIVOR_RATIO = 8,           /* SurvivorRatio */
    TARGET_SURVIVOR_PERCENT = 50, /* TargetSurvivorRatio */
};

/*
 * The safety factor on the space that survivors need: G1's (100 / G1ConfidencePercent) * (1 +
 * TargetPLABWastePct / 100), at its defaults. In G1 a higher confidence lowers this factor. Here it
 * is constant, so that --confidence changes only the margin on time.
 */
#define SPACE_MARGIN 2.2

uint32_t reserve_regions(uint32_t capacity_regions)
{
    return (uint32_t)divide_up((size_t)capacity_regions * RESERVE_PERCENT, 100);
}

bool eden_will_fit(const struct forecast *forecast, uint32_t eden_regions, uint32_t free_regions)
{
    const struct policy_config *config = forecast->analytics->config;
    return eden_regions < free_regions &&
           forecast_base_ns(forecast) + forecast_eden_ns(forecast, eden_regions) <=
               config->goal_ns &&
           SPACE_MARGIN * forecast_eden_work(forecast, eden_regions).bytes <=
               (free_regions - eden_regions) * config->region_bytes;
}

static uint32_t percent_of(uint32_t regions, unsigned percent)
{
    return (uint32_t)max_size((size_t)regions * percent / 100, 1);
}

/* The minimum young size. Eden must last until the MMU allows another pause. */
static uint32_t least_young(const struct forecast *forecast, double mmu_delay_ns)
{
    const struct analytics *analytics = forecast->analytics;
    const struct heap_facts *heap = forecast->heap;
    double eden = fmax(heap->eden_regions, 1);
    if (analytics->allocation_rate.count > ENOUGH_SAMPLES)
        eden = fmax(eden,
                    ceil(analytics_predict(analytics, &analytics->allocation_rate) * mmu_delay_ns));
    return (uint32_t)fmax(percent_of(heap->capacity_regions, LEAST_YOUNG_PERCENT),
                          heap->survivor_regions + fmin(eden, analytics->config->max_regions));
}

/* Binary search for the largest eden that fits the pause goal and the free space. */
static void search_for_goal(struct young_target *target, const struct forecast *forecast,
                            uint32_t free_regions)
{
    uint32_t survivors = forecast->heap->survivor_regions;
    uint32_t fits = target->least - survivors,
             too_large = (uint32_t)max_size(target->most, target->least) - survivors;
    if (!eden_will_fit(forecast, fits, free_regions)) {
        target->reason = "not even the least fits";
    } else if (eden_will_fit(forecast, too_large, free_regions)) {
        target->reason = "the most fits";
        fits = too_large;
    } else {
        target->reason = "one more would not fit";
        while (too_large - fits > 1) {
            uint32_t middle = fits + (too_large - fits) / 2;
            *(eden_will_fit(forecast, middle, free_regions) ? &fits : &too_large) = middle;
        }
    }
    target->regions = survivors + fits;
}

/* With split memory, the young partition must hold the young regions and their survivors too. */
static void keep_to_fast_memory(struct young_target *target, const struct forecast *forecast)
{
    size_t fast = forecast->analytics->config->fast_regions;
    size_t budget = max_size(fast * SURVIVOR_RATIO / (SURVIVOR_RATIO + 1),
                             forecast->heap->survivor_regions + 1);
    if (fast > 0 && target->regions > budget) {
        target->regions = (uint32_t)budget;
        target->reason = "the fast node holds no more";
    }
}

struct young_target choose_young_target(const struct forecast *forecast, uint32_t free_regions,
                                        double mmu_delay_ns)
{
    const struct heap_facts *heap = forecast->heap;
    uint32_t fixed = forecast->analytics->config->fixed_eden_regions;
    free_regions -= (uint32_t)min_size(free_regions, reserve_regions(heap->capacity_regions));
    struct young_target target = {.least = least_young(forecast, mmu_delay_ns),
                                  .most = percent_of(heap->capacity_regions, MOST_YOUNG_PERCENT)};
    if (fixed > 0) {
        target.regions = heap->survivor_regions + fixed;
        target.reason = "its size is fixed";
    } else if (forecast->is_mixed) {
        target.regions = target.least;
        target.reason = "old regions need the time";
    } else {
        search_for_goal(&target, forecast, free_regions);
    }

    target.unrestrained = target.regions;
    if (fixed == 0 && target.regions > max_size(free_regions, target.least)) {
        target.regions = (uint32_t)max_size(free_regions, target.least);
        target.reason = "the rest is the reserve";
    }
    keep_to_fast_memory(&target, forecast);
    return target;
}

struct tenuring choose_tenuring(const struct policy_config *config, uint32_t young_target,
                                uint32_t available_regions, const uint64_t age_bytes[MAX_AGE + 1])
{
    size_t regions = divide_up(young_target, SURVIVOR_RATIO);
    double desired_bytes = (double)regions * config->region_bytes * TARGET_SURVIVOR_PERCENT / 100;
    unsigned age = 1;
    for (double bytes = 0; age < MAX_AGE && (bytes += (double)age_bytes[age]) <= desired_bytes;)
        age++;
    return (struct tenuring){(unsigned)min_size(age, config->max_tenuring),
                             (uint32_t)min_size(regions, available_regions)};
}

/*
 * Ranking old regions by efficiency, and choosing the initial and optional ones of a mixed pause.
 */
#include "policy/candidates.h"

#include <stdlib.h>

enum {
    MIXED_PAUSES = 8,       /* G1MixedGCCountTarget */
    MOST_HEAP_PERCENT = 10, /* G1OldCSetRegionThresholdPercent */
};
#define LIVE_SHARE 0.85  /* G1MixedGCLiveThresholdPercent */
#define WASTE_SHARE 0.05 /* G1HeapWastePercent */

/* The last fifth of the time goes to optional regions, in case the forecast is too low. */
#define OPTIONAL_SHARE 0.2
#define INCREMENT_SHARE 0.75 /* an optional increment may use this share of the time left */

bool is_worth_collecting(const struct policy_config *config, double live_bytes)
{
    return live_bytes < LIVE_SHARE * config->region_bytes;
}

static int best_first(const void *left, const void *right)
{
    const struct old_region *a = left, *b = right;
    if (a->efficiency != b->efficiency)
        return a->efficiency > b->efficiency ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

void candidates_rank(struct candidates *candidates, const struct forecast *forecast)
{
    const struct policy_config *config = forecast->analytics->config;
    for (struct old_region *region = candidates->regions;
         region < candidates->regions + candidates->count; region++)
        region->efficiency =
            (config->region_bytes - region->live_bytes) / forecast_old_region_ns(forecast, region);
    qsort(candidates->regions, candidates->count, sizeof *candidates->regions, best_first);
    candidates->next = 0;
    candidates->least_per_pause =
        divide_up(candidates->count, config->mixed_pauses ? config->mixed_pauses : MIXED_PAUSES);
}

double candidates_reclaimable_bytes(const struct candidates *candidates,
                                    const struct policy_config *config)
{
    double bytes = 0;
    for (size_t i = candidates->next; i < candidates->count; i++)
        bytes += config->region_bytes - candidates->regions[i].live_bytes;
    return bytes;
}

static bool exceeds_waste(double bytes, const struct policy_config *config,
                          uint32_t capacity_regions)
{
    return bytes > WASTE_SHARE * capacity_regions * config->region_bytes;
}

bool candidates_repay_a_pause(const struct candidates *candidates,
                              const struct policy_config *config, uint32_t capacity_regions)
{
    return exceeds_waste(candidates_reclaimable_bytes(candidates, config), config,
                         capacity_regions);
}

struct old_choice candidates_choose(const struct candidates *candidates,
                                    const struct forecast *forecast, double time_left_ns)
{
    const struct policy_config *config = forecast->analytics->config;
    uint32_t capacity = forecast->heap->capacity_regions;
    size_t least = candidates->least_per_pause;
    size_t most = config->fixed_eden_regions
                      ? least
                      : max_size(least, divide_up((size_t)capacity * MOST_HEAP_PERCENT, 100));
    double optional_ns = config->all_regions_initial ? 0 : OPTIONAL_SHARE * time_left_ns,
           reclaimable = candidates_reclaimable_bytes(candidates, config);

    struct old_choice choice = {0};
    for (size_t taken = 0; !choice.reason; taken++) {
        const struct old_region *region = &candidates->regions[candidates->next + taken];
        if (candidates->next + taken == candidates->count) {
            choice.reason = "no candidate is left";
        } else if (taken == most) {
            choice.reason = "that is the most for one pause";
        } else if (config->rules == RULES_JDK_14 && !exceeds_waste(reclaimable, config, capacity)) {
            choice.reason = "the rest may be wasted";
        } else {
            double region_ns = forecast_old_region_ns(forecast, region);
            time_left_ns -= region_ns;
            reclaimable -= config->region_bytes - region->live_bytes;
            if (taken < least || time_left_ns > optional_ns) {
                choice.initial++;
                choice.initial_ns += region_ns;
            } else if (time_left_ns > 0) {
                choice.optional++;
            } else {
                choice.reason = "no time is left";
            }
        }
    }
    return choice;
}

size_t candidates_grant(const struct old_region *optional, size_t count,
                        const struct forecast *forecast, double elapsed_ns)
{
    double budget_ns = INCREMENT_SHARE * (forecast->analytics->config->goal_ns - elapsed_ns);
    size_t granted = 0;
    while (granted < count &&
           (budget_ns -= forecast_old_region_ns(forecast, &optional[granted])) >= 0)
        granted++;
    return granted;
}

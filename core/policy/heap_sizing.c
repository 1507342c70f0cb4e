/* G1's heap expansion: when the pause time ratio calls for it, and by how much. */
#include "policy/heap_sizing.h"

#include <math.h>

#define GOAL_RATIO (1.0 / (1 + 12)) /* GCTimeRatio */
#define LEAST_THRESHOLD 0.01
#define EXPANSION_SHARE 0.2 /* G1ExpandByPercentOfAvailable */

enum { PAUSES_OVER_TO_EXPAND = 4, WINDOW_PAUSES = 10 };

double pause_ratio_threshold(const struct policy_config *config, uint32_t capacity_regions)
{
    return fmax(GOAL_RATIO * fmin(capacity_regions / (config->max_regions / 2.0), 1),
                LEAST_THRESHOLD);
}

static double scale_for(double excess)
{
    if (excess < GOAL_RATIO)
        return fmax(excess / GOAL_RATIO, 0.2);
    return fmin(1 + fdim(excess, 1.5 * GOAL_RATIO) / (2 * GOAL_RATIO), 2);
}

static uint32_t amount_for(const struct policy_config *config, uint32_t capacity, double excess)
{
    double uncommitted = config->max_regions - capacity;
    double regions = capacity < config->initial_regions / 4.0
                         ? (config->initial_regions - capacity) / 2.0
                         : fmin(EXPANSION_SHARE * uncommitted, capacity) * scale_for(excess);
    return (uint32_t)fmin(fmax(ceil(regions), 1), uncommitted);
}

uint32_t choose_expansion(struct heap_sizing *sizing, const struct policy_config *config,
                          uint32_t capacity_regions, double short_ratio, double long_ratio)
{
    double threshold = pause_ratio_threshold(config, capacity_regions);
    if (short_ratio > threshold) {
        sizing->pauses_over++;
        sizing->ratio_sum += short_ratio;
    }
    bool has_lapsed = sizing->pauses_since_first == WINDOW_PAUSES;
    bool expands =
        sizing->pauses_over == PAUSES_OVER_TO_EXPAND || (has_lapsed && long_ratio > threshold);
    uint32_t regions = 0;
    if (expands)
        regions = amount_for(config, capacity_regions,
                             (has_lapsed ? long_ratio : sizing->ratio_sum / sizing->pauses_over) -
                                 threshold);
    if (expands || has_lapsed)
        *sizing = (struct heap_sizing){0};
    else if (sizing->pauses_over > 0)
        sizing->pauses_since_first++;
    return regions;
}

/* Choosing the retained regions that a pause collects. */
#include "policy/retained.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_PER_PAUSE = 1, /* taken even if there is no time, so that the list always drains */
    MOST_SKIPS = 8,      /* G1NumCollectionsKeepPinned */
};
#define GOAL_SHARE 0.2

/* The unpinned regions by efficiency, then the pinned ones by how long they have been. */
static int in_order_of_choice(const void *left, const void *right)
{
    const struct retained_region *a = left, *b = right;
    if (a->is_pinned != b->is_pinned)
        return a->is_pinned ? 1 : -1;
    if (a->is_pinned && a->skips != b->skips)
        return a->skips < b->skips ? -1 : 1;
    if (a->old.efficiency != b->old.efficiency)
        return a->old.efficiency > b->old.efficiency ? -1 : 1;
    return a->old.index < b->old.index ? -1 : 1;
}

struct retained_choice retained_choose(struct retained *retained, const struct forecast *forecast,
                                       double time_left_ns)
{
    const struct policy_config *config = forecast->analytics->config;
    struct retained_choice choice = {0};
    for (size_t i = 0; i < retained->count; i++) {
        struct retained_region *region = &retained->regions[i];
        region->old.efficiency = (config->region_bytes - region->old.live_bytes) /
                                 forecast_old_region_ns(forecast, &region->old);
        choice.dropped += region->is_pinned && ++region->skips >= MOST_SKIPS;
    }
    qsort(retained->regions, retained->count, sizeof *retained->regions, in_order_of_choice);

    double budget_ns = fmin(time_left_ns, GOAL_SHARE * config->goal_ns);
    for (; choice.taken < retained->count && !retained->regions[choice.taken].is_pinned;
         choice.taken++) {
        double ns = forecast_old_region_ns(forecast, &retained->regions[choice.taken].old);
        if (choice.taken >= LEAST_PER_PAUSE && choice.ns + ns > budget_ns)
            break;
        choice.ns += ns;
        choice.cards += retained->regions[choice.taken].old.cards;
    }
    return choice;
}

void retained_remove_chosen(struct retained *retained, struct retained_choice choice)
{
    retained->count -= choice.taken + choice.dropped;
    memmove(retained->regions, retained->regions + choice.taken,
            retained->count * sizeof *retained->regions);
}

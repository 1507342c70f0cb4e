/* How long the next pause will take, from the rates and from what is known before it. */
#pragma once

#include "policy/analytics.h"

struct forecast {
    const struct analytics *analytics;
    const struct heap_facts *heap;
    bool is_mixed;
    bool is_marking;
    double pending_cards;
    double young_cards;
};

/* Cards, the constant, and the survivor regions: all that does not depend on eden's size. */
double forecast_base_ns(const struct forecast *forecast);

/* Regions that are not yet allocated are taken to be like the newest full one. */
struct copy_work forecast_eden_work(const struct forecast *forecast, uint32_t eden_regions);
double forecast_eden_ns(const struct forecast *forecast, uint32_t eden_regions);

/* What one old region adds to a mixed pause. */
double forecast_old_region_ns(const struct forecast *forecast, const struct old_region *region);

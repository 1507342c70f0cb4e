/* The predicted time of the next pause, from the learnt costs and the heap's present state. */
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

/* The base time, which does not depend on eden's size: cards, the constant and survivor regions. */
double forecast_base_ns(const struct forecast *forecast);

/*
 * What would survive from an eden of this size. Regions not yet allocated are assumed to be like
 * the newest full one.
 */
struct copy_work forecast_eden_work(const struct forecast *forecast, uint32_t eden_regions);
double forecast_eden_ns(const struct forecast *forecast, uint32_t eden_regions);

/* What one old region adds to a mixed pause. */
double forecast_old_region_ns(const struct forecast *forecast, const struct old_region *region);

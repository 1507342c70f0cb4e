#include "trial/pins.h"

#include "heap/regions.h"
#include "trial/engine_parameters.h"

DEFINE_PARAMETER(pinned_share,
                 "the share of the young regions that JNI critical sections pin (JEP 423)",
                 .unit = UNIT_FRACTION, .max = 1, .has_auto = true);
DEFINE_PARAMETER(pinned_pauses, "the pauses that such a pin lasts (auto: 1)", .min = 1, .max = 1e6,
                 .has_auto = true);

bool resolve_pins(struct params *params, struct evac_error *error)
{
    bool pins = param_number(params, &pinned_share_parameter) > 0;
    if (!pins)
        DROP_PARAMS(params, &pinned_pauses_parameter);
    return !pins || engine_of(params)->honours_pins ||
           FAIL(error, "--pinned-share: the %s engine cannot leave pinned arrays in place",
                engine_of(params)->name);
}

struct pins pins_for(const struct params *params, const struct heap *heap)
{
    if (!(param_number(params, &pinned_share_parameter) > 0))
        return (struct pins){0};
    return (struct pins){.share = param_number(params, &pinned_share_parameter),
                         .pauses = max_size(param_count(params, &pinned_pauses_parameter), 1),
                         .pauses_left = allocate(heap->region_count, sizeof(uint64_t))};
}

void pins_release(struct pins *pins)
{
    free(pins->pauses_left);
}

void pins_renew(struct pins *pins, struct heap *heap)
{
    if (!pins->pauses_left)
        return;
    for (size_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].pin_count > 0 && --pins->pauses_left[i] == 0)
            region_unpin(heap, &heap->regions[i]);
    for (size_t i = 0; i < heap->young_regions.count; i++) {
        struct region *region = heap->young_regions.items[i];
        if ((pins->owed += pins->share) < 0.5)
            continue;
        pins->owed--;
        pins->pauses_left[region - heap->regions] = pins->pauses;
        region_pin(heap, region);
    }
}

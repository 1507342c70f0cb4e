/* Predicting a pause's time from its cards, survivors, eden and old regions. */
#include "policy/forecast.h"

#include <math.h>

static double added_copy_ns(const struct forecast *forecast, struct copy_work work)
{
    work.is_mixed = forecast->is_mixed;
    work.is_addition = true;
    return work.bytes > 0 ? analytics_copy_ns(forecast->analytics, work, forecast->is_marking) : 0;
}

static double cards_ns(const struct forecast *forecast, double pending, double remembered)
{
    const struct analytics *analytics = forecast->analytics;
    bool is_mixed = forecast->is_mixed;
    double scanned = remembered * analytics_scanned_share(analytics, is_mixed);
    bool has_log = !analytics->config->two_card_tables; /* else pending cards need no merging */
    if (analytics->config->rules >= RULES_JDK_21 || !has_log)
        scanned += pending;
    return (remembered + (has_log ? pending : 0)) *
               analytics_predict_split(analytics, &analytics->merge_ns_per_card, is_mixed) +
           scanned * analytics_scan_ns_per_card(analytics, is_mixed);
}

double forecast_base_ns(const struct forecast *forecast)
{
    const struct analytics *analytics = forecast->analytics;
    size_t survivors = forecast->heap->survivor_regions;
    double bytes = 0;
    for (size_t i = 0; i < survivors; i++)
        bytes += forecast->heap->young[i].content.bytes *
                 survival_rate(&analytics->survivors, survivors - 1 - i);
    struct copy_work work = work_plus((struct copy_work){.is_mixed = forecast->is_mixed}, bytes,
                                      analytics->per_copied_byte);
    return cards_ns(forecast, forecast->pending_cards, forecast->young_cards) +
           analytics_predict(analytics, &analytics->constant_ns) +
           analytics_copy_ns(analytics, work, forecast->is_marking) +
           (double)survivors * analytics_predict(analytics, &analytics->ns_per_young_region);
}

struct copy_work forecast_eden_work(const struct forecast *forecast, uint32_t eden_regions)
{
    const struct analytics *analytics = forecast->analytics;
    const struct young_region *eden = forecast->heap->young + forecast->heap->survivor_regions;
    size_t full = min_size(max_size(forecast->heap->eden_regions, 1) - 1, eden_regions);
    struct copy_work newest = full > 0 ? eden[full - 1].content : analytics->newest_region;

    double to_come = survival_of_youngest(&analytics->eden, eden_regions - full);
    if (analytics->config->rules < RULES_JDK_25)
        to_come += survival_rate(&analytics->eden, eden_regions);
    struct copy_work work = work_plus(
        (struct copy_work){0}, to_come * analytics->config->region_bytes / newest.bytes, newest);
    for (size_t i = 0; i < full; i++) {
        double bytes =
            survival_rate(&analytics->eden, eden_regions - 1 - i) * analytics->config->region_bytes;
        work = work_plus(work, bytes / eden[i].content.bytes, eden[i].content);
    }
    return work;
}

double forecast_eden_ns(const struct forecast *forecast, uint32_t eden_regions)
{
    const struct analytics *analytics = forecast->analytics;
    if (eden_regions == 0)
        return 0;
    return added_copy_ns(forecast, forecast_eden_work(forecast, eden_regions)) +
           eden_regions * analytics_predict(analytics, &analytics->ns_per_young_region);
}

double forecast_old_region_ns(const struct forecast *forecast, const struct old_region *region)
{
    const struct analytics *analytics = forecast->analytics;
    return cards_ns(forecast, 0, region->cards) +
           added_copy_ns(forecast, work_plus((struct copy_work){0}, region->live_bytes,
                                             analytics->per_copied_byte)) +
           analytics_predict(analytics, &analytics->ns_per_old_region);
}

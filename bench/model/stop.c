#include "model/stop.h"

#include "platform/clock.h"

const char *const stop_kind_names[STOP_KINDS] = {
    [STOP_YOUNG] = "young",
    [STOP_CONCURRENT_START] = "concurrent-start",
    [STOP_MIXED] = "mixed",
    [STOP_FULL] = "full",
    [STOP_REMARK] = "remark",
    [STOP_CLEANUP] = "cleanup",
    [STOP_MARK_INCREMENT] = "mark-increment",
};

const struct stop unknown_stop = {
    .sample = NO_SAMPLE,
    .uptime_ns = NAN,
    .date_ms = NAN,
    .duration_ns = NAN,
    .heap_before_bytes = NAN,
    .heap_after_bytes = NAN,
    .heap_capacity_bytes = NAN,
    .humongous_regions_before = NAN,
    .humongous_regions_after = NAN,
    .workers = NAN,
    .user_ns = NAN,
    .system_ns = NAN,
};

const struct logged_jvm unknown_jvm = {
    .begin_ns = NAN,
    .end_ns = NAN,
    .utc_offset_minutes = NAN,
    .cpus = NAN,
    .workers = NAN,
    .heap_limit_bytes = NAN,
    .region_bytes = NAN,
    .pause_goal_ns = NAN,
};

bool has_uptimes(const struct logged_jvm *jvm)
{
    FOR_EACH (stop, jvm->stops)
        if (!isnan(stop->uptime_ns))
            return true;
    return false;
}

double stop_start_ns(const struct stop *stop, bool by_uptime)
{
    return by_uptime ? stop->uptime_ns : stop->date_ms * NS_PER_MS;
}

double date_of_clock_zero_ms(const struct logged_jvm *jvm)
{
    bool by_uptime = has_uptimes(jvm);
    FOR_EACH (stop, jvm->stops) {
        double zero_ms = stop->date_ms - stop_start_ns(stop, by_uptime) / NS_PER_MS;
        if (!isnan(zero_ms))
            return zero_ms;
    }
    return NAN;
}

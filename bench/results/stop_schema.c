/* A logged JVM and its stops as JSON. What the log does not give is left out. */
#include "results/schema.h"

void map_logged_jvm(struct json_place at, struct logged_jvm *jvm)
{
    map_number(member(at, "begin_ns"), &jvm->begin_ns);
    map_number(member(at, "end_ns"), &jvm->end_ns);
    map_number(optional(at, "utc_offset_minutes"), &jvm->utc_offset_minutes);
    map_number(optional(at, "cpus"), &jvm->cpus);
    map_number(optional(at, "workers"), &jvm->workers);
    map_number(optional(at, "heap_limit_bytes"), &jvm->heap_limit_bytes);
    map_number(optional(at, "region_bytes"), &jvm->region_bytes);
    map_number(optional(at, "pause_goal_ns"), &jvm->pause_goal_ns);
}

void map_stop(struct json_place at, struct stop *stop)
{
    size_t kind = map_name(member(at, "kind"), stop_kind_names, STOP_KINDS, stop->kind, STOP_YOUNG);
    uint64_t sample = at.is_reading || stop->sample == NO_SAMPLE ? UINT64_MAX : stop->sample;
    map_count(optional(at, "sample"), &sample);
    if (at.is_reading) {
        stop->kind = (enum stop_kind)kind;
        stop->sample = sample < NO_SAMPLE ? (size_t)sample : NO_SAMPLE;
    }
    map_text(optional(at, "cause"), &stop->cause);
    map_flag(only_if(stop->evacuation_failed, member(at, "evacuation_failed")),
             &stop->evacuation_failed);
    map_flag(only_if(stop->follows_gap, member(at, "follows_gap")), &stop->follows_gap);
    map_number(optional(at, "uptime_ns"), &stop->uptime_ns);
    map_number(optional(at, "date_ms"), &stop->date_ms);
    map_number(member(at, "duration_ns"), &stop->duration_ns);
    map_number(optional(at, "heap_before_bytes"), &stop->heap_before_bytes);
    map_number(optional(at, "heap_after_bytes"), &stop->heap_after_bytes);
    map_number(optional(at, "heap_capacity_bytes"), &stop->heap_capacity_bytes);
    map_number(optional(at, "humongous_regions_before"), &stop->humongous_regions_before);
    map_number(optional(at, "humongous_regions_after"), &stop->humongous_regions_after);
    map_number(optional(at, "workers"), &stop->workers);
    map_number(optional(at, "user_ns"), &stop->user_ns);
    map_number(optional(at, "system_ns"), &stop->system_ns);
}

/*
 * Every stop of a logged JVM: its evacuation pauses, which are also samples, and its full
 * collections, remarks and cleanups, which are not. A number that the log does not give is NaN.
 */
#pragma once

#include "base/text.h"

#include <math.h>

#define MS_PER_MINUTE 60e3
#define MS_PER_DAY 86400e3

enum stop_kind {
    STOP_YOUNG, /* also OpenJ9's partial collection */
    STOP_CONCURRENT_START,
    STOP_MIXED,
    STOP_FULL, /* also OpenJ9's global collection */
    STOP_REMARK,
    STOP_CLEANUP,
    STOP_MARK_INCREMENT, /* of OpenJ9's global mark phase */
    STOP_KINDS,
};
extern const char *const stop_kind_names[STOP_KINDS];

/* The causes that tell something, under their names in any JDK. */
#define CAUSE_HUMONGOUS "G1 Humongous Allocation"
#define CAUSE_SYSTEM_GC "System.gc()"
#define CAUSE_METADATA "Metadata GC Threshold"
#define CAUSE_GC_LOCKER "GCLocker Initiated GC"

#define NO_SAMPLE SIZE_MAX

struct stop {
    enum stop_kind kind;
    bool evacuation_failed; /* for lack of space: a pinned region is no failure */
    bool follows_gap;       /* the GC ids show that the log has lost the stops before it */
    const char *cause;      /* in the log's words; NULL if it gives none */
    size_t sample;          /* an index into the case's samples, or NO_SAMPLE */

    double uptime_ns; /* at its start */
    double date_ms;   /* at its start, since 1970 in UTC */
    double duration_ns;

    double heap_before_bytes;
    double heap_after_bytes;
    double heap_capacity_bytes; /* committed, after it */
    double humongous_regions_before;
    double humongous_regions_after;

    double workers;
    double user_ns; /* CPU time of the whole process, which HotSpot logs in steps of 10 ms */
    double system_ns;
};

/* In order of time. */
struct stops {
    VECTOR_MEMBERS(struct stop);
};

/* One run of a JVM, as its log tells it. */
struct logged_jvm {
    struct stops stops;

    /* The time that the log covers, within --from and --to. Without uptimes it is on the dates'
     * clock, so use only the difference. */
    double begin_ns;
    double end_ns;
    double utc_offset_minutes; /* of the log's dates */

    double cpus;    /* available to the JVM */
    double workers; /* ParallelGCThreads; without a header, the most that a stop could have used */
    double heap_limit_bytes;
    double region_bytes;
    double pause_goal_ns; /* MaxGCPauseMillis */
};

/* With every number NaN. */
extern const struct stop unknown_stop;
extern const struct logged_jvm unknown_jvm;

/* Whether `begin_ns` and `end_ns` are uptimes. */
bool has_uptimes(const struct logged_jvm *jvm);

/* On the clock of `begin_ns`, given has_uptimes(). */
double stop_start_ns(const struct stop *stop, bool by_uptime);

/* The date at which that clock read 0. NaN if the log has no dates. */
double date_of_clock_zero_ms(const struct logged_jvm *jvm);

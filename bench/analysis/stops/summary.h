/* What the stops of one logged JVM add up to. A number that the log does not support is NaN. */
#pragma once

#include "model/case.h"

/* Some of the stops. Percentiles are by nearest rank, so each is a stop that happened. */
struct stop_group {
    size_t count;
    double total_ns;
    double share; /* of the time that the log covers */
    double median_ns, p90_ns, p99_ns, longest_ns;
};

struct cause_group {
    enum stop_kind kind;
    const char *cause; /* NULL for the stops that have none */
    struct stop_group stops;
};

/* A phase of the evacuation pauses; one that is parallel counts as its workers' mean. */
struct phase_share {
    const struct metric *phase;
    double mean_ns; /* in a pause */
    double share;   /* of those pauses' time */
};

struct phase_shares {
    VECTOR_MEMBERS(struct phase_share);
};

struct stop_summary {
    double span_ns;             /* the time that the log covers */
    const struct stop *longest; /* NULL if there is no stop */
    struct stop_group all;
    struct stop_group by_kind[STOP_KINDS];
    struct stop_group failed;               /* the evacuation failures */
    VECTOR_OF(struct cause_group) by_cause; /* by kind and cause; the most time first */

    /* The slowest tenth of the evacuation pauses. */
    struct stop_group slow;
    struct phase_shares slow_phases; /* none within another; the largest first; may be empty */

    /* Over the evacuation pauses that had several workers. */
    double workers;    /* the median, over all evacuation pauses */
    double idle_share; /* of the workers' time, that spent in termination */
    double busy_cpus;  /* user and system time over the pauses' time */
};

/* The case must have a `logged` JVM. Release the summary. */
struct stop_summary summarize_stops(const struct bench_case *one_case);
void stop_summary_release(struct stop_summary *summary);
#define AUTO_STOP_SUMMARY AUTO_RELEASE(stop_summary_release)

/* Below this many stops, the percentile is only the longest under another name. */
static inline bool has_percentile(size_t percent, size_t count)
{
    return nearest_rank(percent, count) < count;
}

/*
 * For each stop, the time from its start to the next one's, so that they add up to the time that
 * the log covers. Empty if the log cannot tell that. The caller frees the items.
 */
struct numbers stop_periods(const struct logged_jvm *jvm);

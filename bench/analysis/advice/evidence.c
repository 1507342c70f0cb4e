#include "analysis/advice/evidence.h"

#include "analysis/findings/jdk_8228609.h"
#include "analysis/stops/summary.h"
#include "platform/clock.h"

#include <limits.h>

#define DEFAULT_GOAL_NS (200.0 * NS_PER_MS)

static void bound_release(struct evidence *evidence)
{
    const struct bench_case *one_case = evidence->one_case;
    bool is_unified = same_text(one_case->log_format, "unified");
    evidence->oldest_jdk = is_unified ? 9 : 7;
    evidence->newest_jdk = is_unified ? UINT_MAX : 8;
    if (is_unified && is_logged(evidence, PAUSE_METRIC(MERGE_HEAP_ROOTS_NS)))
        evidence->oldest_jdk = 14;
    else if (is_unified && is_logged(evidence, PAUSE_METRIC(EVACUATE_NS)))
        evidence->newest_jdk = 13;
    if (logged_release(one_case) > 0)
        evidence->oldest_jdk = evidence->newest_jdk = logged_release(one_case);
}

/* Without the stretches for which the log's files are missing. */
static double covered_ns(const struct logged_jvm *jvm)
{
    AUTO_FREE struct numbers periods = stop_periods(jvm);
    double sum = 0;
    FOR_EACH_VALUE (period, periods)
        sum += period;
    return sum > 0 ? sum : NAN;
}

struct evidence gather_evidence(const struct bench_case *one_case)
{
    const struct logged_jvm *jvm = one_case->logged;
    struct evidence evidence = {
        .one_case = one_case,
        .jvm = jvm,
        .is_openj9 = same_text(one_case->log_format, "balanced"),
        .goal_ns = jvm->pause_goal_ns > 0 ? jvm->pause_goal_ns : DEFAULT_GOAL_NS,
        .heap_bytes = jvm->heap_limit_bytes,
        .span_ns = covered_ns(jvm),
    };
    FOR_EACH (stop, jvm->stops) {
        evidence.heap_bytes = fmax(evidence.heap_bytes, stop->heap_capacity_bytes);
        if (isnan(stop->duration_ns))
            continue;
        evidence.stopped_ns += stop->duration_ns;
        evidence.longest_ns = fmax(evidence.longest_ns, stop->duration_ns);
        if (is_evacuation_stop(stop)) {
            evidence.evacuations++;
            evidence.evacuation_ns += stop->duration_ns;
        }
    }
    bound_release(&evidence);
    return evidence;
}

void add_cost(struct cost *cost, double ns)
{
    if (!(ns > 0))
        return;
    cost->stops++;
    cost->total_ns += ns;
    cost->worst_ns = fmax(cost->worst_ns, ns);
}

double stop_value(const struct evidence *evidence, const struct stop *stop,
                  const struct metric *metric)
{
    const struct samples *samples = &evidence->one_case->samples;
    return stop->sample < samples->count ? sample_value(&samples->items[stop->sample], metric)
                                         : NAN;
}

bool is_logged(const struct evidence *evidence, const struct metric *metric)
{
    FOR_EACH (sample, evidence->one_case->samples)
        if (!isnan(sample_value(sample, metric)))
            return true;
    return false;
}

const char *spell_jvm_size(double bytes)
{
    double mib = ceil(bytes / MIB), step = fmax(1, exp2(floor(log2(fmax(mib, 1))) - 3));
    mib = step * ceil(mib / step);
    return fmod(mib, 1024) == 0 ? format_text("%.0fg", mib / 1024) : format_text("%.0fm", mib);
}

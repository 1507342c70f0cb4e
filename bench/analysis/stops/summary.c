#include "analysis/stops/summary.h"

#include "analysis/stops/phases.h"
#include "platform/clock.h"

/* HotSpot logs CPU time in steps of 10 ms, so over less than this it is mostly rounding. */
#define LEAST_CPU_TIMED_NS (200.0 * NS_PER_MS)

struct numbers stop_periods(const struct logged_jvm *jvm)
{
    enum { FEW_STOPS = 3 };
    struct numbers periods = {0};
    bool by_uptime = has_uptimes(jvm);
    double reached_ns = jvm->begin_ns, span_ns = 0, stopped_ns = 0;
    for (size_t i = 0; i < jvm->stops.count; i++) {
        const struct stop *stop = &jvm->stops.items[i];
        bool is_last = i + 1 == jvm->stops.count;
        double next_ns = is_last ? jvm->end_ns : stop_start_ns(stop + 1, by_uptime);
        double until_ns = !is_last && stop[1].follows_gap
                              ? stop_start_ns(stop, by_uptime) + stop->duration_ns
                              : next_ns;
        APPEND(periods, fmax(until_ns - reached_ns, 0));
        reached_ns = fmax(reached_ns, next_ns);
        span_ns += periods.items[i];
        stopped_ns += fmax(stop->duration_ns, 0);
    }
    /* An excerpt of a stop or two says nothing of how often they come. */
    bool is_excerpt = periods.count > 0 && periods.count < FEW_STOPS &&
                      !(jvm->begin_ns + NS_PER_MS < stop_start_ns(jvm->stops.items, by_uptime));
    if (is_excerpt || !(span_ns > 0 && span_ns >= stopped_ns))
        periods.count = 0;
    return periods;
}

static double percentile(const struct numbers *sorted, size_t percent)
{
    return sorted->count > 0 ? sorted->items[nearest_rank(percent, sorted->count) - 1] : NAN;
}

/* Frees the durations. One that is NaN counts as a stop, but not in the times. */
static struct stop_group take_group(struct numbers *durations, double span_ns)
{
    struct stop_group group = {.count = durations->count};
    size_t known = 0;
    for (size_t i = 0; i < durations->count; i++) {
        if (!isnan(durations->items[i])) {
            group.total_ns += durations->items[i];
            durations->items[known++] = durations->items[i];
        }
    }
    durations->count = known;
    sort_numbers(durations);
    group.share = group.total_ns / span_ns;
    group.median_ns = percentile(durations, 50);
    group.p90_ns = percentile(durations, 90);
    group.p99_ns = percentile(durations, 99);
    group.longest_ns = percentile(durations, 100);
    free(durations->items);
    *durations = (struct numbers){0};
    return group;
}

static int by_total_time(const void *left, const void *right)
{
    const struct cause_group *a = left, *b = right;
    if (a->stops.total_ns != b->stops.total_ns)
        return a->stops.total_ns < b->stops.total_ns ? 1 : -1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind
                              : strcmp(or_empty(a->cause), or_empty(b->cause));
}

static void group_kind(struct stop_summary *summary, const struct stops *stops, enum stop_kind kind)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering causes = {0};
    AUTO_FREE VECTOR_OF(struct numbers) by_cause = {0};
    struct numbers all = {0};
    size_t first = summary->by_cause.count;
    FOR_EACH (stop, *stops) {
        if (stop->kind != kind)
            continue;
        size_t index = text_number(&causes, or_empty(stop->cause));
        if (index >= by_cause.count) {
            APPEND(by_cause, {0});
            APPEND(summary->by_cause, {.kind = kind, .cause = stop->cause});
        }
        APPEND(by_cause.items[index], stop->duration_ns);
        APPEND(all, stop->duration_ns);
    }
    for (size_t i = 0; i < by_cause.count; i++)
        summary->by_cause.items[first + i].stops = take_group(&by_cause.items[i], summary->span_ns);
    summary->by_kind[kind] = take_group(&all, summary->span_ns);
}

static int by_mean_time(const void *left, const void *right)
{
    const struct phase_share *a = left, *b = right;
    if (a->mean_ns != b->mean_ns)
        return a->mean_ns < b->mean_ns ? 1 : -1;
    return strcmp(a->phase->key, b->phase->key);
}

static double pause_ns(const struct sample *sample)
{
    return sample_value(sample, PAUSE_METRIC(PAUSE_NS));
}

static void find_slow_phases(struct stop_summary *summary, const struct bench_case *one_case)
{
    AUTO_FREE struct numbers times = {0};
    FOR_EACH (sample, one_case->samples)
        if (!isnan(pause_ns(sample)))
            APPEND(times, pause_ns(sample));
    sort_numbers(&times);
    double least_ns = times.count > 0 ? times.items[times.count - divide_up(times.count, 10)] : NAN;

    bool in_detail = has_detailed_phases(one_case);
    struct numbers slow = {0};
    AUTO_FREE VECTOR_OF(const struct sample *) with_phases = {0};
    double whole_ns = 0;
    FOR_EACH (sample, one_case->samples) {
        if (!(pause_ns(sample) >= least_ns))
            continue;
        APPEND(slow, pause_ns(sample));
        if (has_phases(sample, in_detail)) {
            APPEND(with_phases, sample);
            whole_ns += pause_ns(sample);
        }
    }
    summary->slow = take_group(&slow, summary->span_ns);
    for (const struct log_phase *phase = log_phases(in_detail); phase->metric; phase++) {
        double part_ns = 0;
        FOR_EACH_VALUE (sample, with_phases)
            part_ns += phase_ns(sample, phase->metric);
        if (part_ns > 0 && whole_ns > 0)
            APPEND(summary->slow_phases,
                   {phase->metric, part_ns / (double)with_phases.count, part_ns / whole_ns});
    }
    if (summary->slow_phases.count > 0)
        qsort(summary->slow_phases.items, summary->slow_phases.count, sizeof(struct phase_share),
              by_mean_time);
}

static void find_balance(struct stop_summary *summary, const struct bench_case *one_case)
{
    AUTO_FREE struct numbers workers = {0};
    double idle_ns = 0, parallel_ns = 0, cpu_ns = 0, cpu_timed_ns = 0;
    FOR_EACH (stop, one_case->logged->stops) {
        if (stop->sample == NO_SAMPLE)
            continue;
        if (!isnan(stop->workers))
            APPEND(workers, stop->workers);
        if (stop->workers == 1)
            continue;
        const struct sample *sample = &one_case->samples.items[stop->sample];
        double termination_ns = sample_value(sample, PAUSE_METRIC(TERMINATION_NS));
        double evacuate_ns = sample_value(sample, PAUSE_METRIC(EVACUATE_NS));
        if (!isnan(termination_ns + evacuate_ns)) {
            idle_ns += termination_ns;
            parallel_ns += evacuate_ns;
        }
        if (!isnan(stop->user_ns + stop->system_ns + stop->duration_ns)) {
            cpu_ns += stop->user_ns + stop->system_ns;
            cpu_timed_ns += stop->duration_ns;
        }
    }
    sort_numbers(&workers);
    summary->workers = percentile(&workers, 50);
    summary->idle_share = parallel_ns > 0 ? idle_ns / parallel_ns : NAN;
    summary->busy_cpus = cpu_timed_ns >= LEAST_CPU_TIMED_NS ? cpu_ns / cpu_timed_ns : NAN;
}

struct stop_summary summarize_stops(const struct bench_case *one_case)
{
    const struct stops *stops = &one_case->logged->stops;
    AUTO_FREE struct numbers periods = stop_periods(one_case->logged);
    struct stop_summary summary = {.span_ns = periods.count > 0 ? 0 : NAN};
    FOR_EACH_VALUE (period, periods)
        summary.span_ns += period;

    struct numbers all = {0}, failed = {0};
    FOR_EACH (stop, *stops) {
        APPEND(all, stop->duration_ns);
        if (stop->evacuation_failed)
            APPEND(failed, stop->duration_ns);
        if (!summary.longest || isnan(summary.longest->duration_ns) ||
            stop->duration_ns > summary.longest->duration_ns)
            summary.longest = stop;
    }
    summary.all = take_group(&all, summary.span_ns);
    summary.failed = take_group(&failed, summary.span_ns);
    for (enum stop_kind kind = 0; kind < STOP_KINDS; kind++)
        group_kind(&summary, stops, kind);
    if (summary.by_cause.count > 0)
        qsort(summary.by_cause.items, summary.by_cause.count, sizeof(struct cause_group),
              by_total_time);
    find_slow_phases(&summary, one_case);
    find_balance(&summary, one_case);
    return summary;
}

void stop_summary_release(struct stop_summary *summary)
{
    free(summary->by_cause.items);
    free(summary->slow_phases.items);
}

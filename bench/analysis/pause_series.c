#include "analysis/pause_series.h"

#include "model/summary.h"
#include "trial/policy_run.h"

DEFINE_METRIC(missed_fraction, "the share of its pauses that are longer than the goal");
DEFINE_METRIC(p99_pause_ns, "the 99th percentile of a fork's pauses");
DEFINE_METRIC(pauses, "its pauses, of every kind");
DEFINE_METRIC(gc_time_fraction, "the share of its time that is pauses");
DEFINE_METRIC(full_pauses, "its full collections");

static double length_ns(const struct sample *pause)
{
    return sample_value(pause, PAUSE_METRIC(PAUSE_NS));
}

static double end_ns(const struct sample *pause)
{
    return sample_value(pause, &end_ns_metric);
}

static double run_ns(const struct samples *pauses)
{
    return pauses->count > 0 ? end_ns(&pauses->items[pauses->count - 1]) : NAN;
}

/* A value for each fork. */
struct totals {
    struct numbers missed_fraction, p99_pause_ns, pauses, gc_time_fraction, full_pauses;
};

static void add_fork(struct totals *totals, const struct samples *pauses, double goal_ns)
{
    AUTO_FREE struct numbers lengths = {0};
    double count = (double)pauses->count, missed = 0, full = 0, paused_ns = 0;
    FOR_EACH (pause, *pauses) {
        double length = length_ns(pause);
        APPEND(lengths, length);
        paused_ns += length;
        missed += length > goal_ns;
        full += pause->kind == PAUSE_FULL;
    }
    APPEND(totals->missed_fraction, missed / count);
    APPEND(totals->p99_pause_ns, quantile(&lengths, 0.99));
    APPEND(totals->pauses, count);
    APPEND(totals->gc_time_fraction, paused_ns / run_ns(pauses));
    APPEND(totals->full_pauses, full);
}

static void summarise_and_free(struct bench_case *one_case, const struct metric *metric,
                               struct numbers by_fork)
{
    set_summary(one_case, metric, estimate_median(&by_fork));
    free(by_fork.items);
}

void summarise_series(struct bench_case *one_case)
{
    struct totals totals = {0};
    for (size_t i = 0; i < one_case->samples.count;) {
        struct samples pauses = fork_samples(one_case, one_case->samples.items[i].fork);
        add_fork(&totals, &pauses, param_number(&one_case->params, &pause_goal_parameter));
        i += pauses.count;
    }
    summarise_and_free(one_case, &missed_fraction_metric, totals.missed_fraction);
    summarise_and_free(one_case, &p99_pause_ns_metric, totals.p99_pause_ns);
    summarise_and_free(one_case, &pauses_metric, totals.pauses);
    summarise_and_free(one_case, &gc_time_fraction_metric, totals.gc_time_fraction);
    summarise_and_free(one_case, &full_pauses_metric, totals.full_pauses);
}

/* It is enough to try the windows that end where a pause ends, and the one that starts the run. */
double series_utilisation(const struct samples *pauses, double window_ns)
{
    if (!(window_ns <= run_ns(pauses)))
        return NAN;
    double worst = 0, inside = 0, in_first_window = 0;
    const struct sample *first = pauses->items; /* the earliest that ends inside the window */
    FOR_EACH (last, *pauses) {
        double start = end_ns(last) - window_ns;
        inside += length_ns(last);
        for (; first < last && end_ns(first) <= start; first++)
            inside -= length_ns(first);
        double before_start = fdim(start, end_ns(first) - length_ns(first));
        worst = fmax(worst, inside - before_start);
        in_first_window += fdim(length_ns(last), fmax(start, 0));
    }
    return 1 - fmax(worst, in_first_window) / window_ns;
}

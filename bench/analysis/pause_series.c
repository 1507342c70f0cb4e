#include "analysis/pause_series.h"

#include "model/benchmark.h"

#include <stdlib.h>

struct pause_series series_of_fork(const json_t *one_case, uint64_t fork)
{
    struct pause_series series = {params_of(one_case), json_array()};
    size_t i;
    json_t *sample;
    json_array_foreach (samples_of(one_case), i, sample)
        if (get_count(sample, "fork") == fork)
            json_array_append(series.samples, sample);
    return series;
}

struct estimate estimate_over_forks(const json_t *one_case,
                                    double (*measure)(struct pause_series series))
{
    const json_t *samples = samples_of(one_case);
    double *values = allocate(json_array_size(samples), sizeof *values);
    size_t forks = 0;
    for (size_t i = 0; i < json_array_size(samples); forks++) {
        struct pause_series series =
            series_of_fork(one_case, get_count(json_array_get(samples, i), "fork"));
        values[forks] = measure(series);
        i += json_array_size(series.samples);
        json_decref(series.samples);
    }
    struct estimate estimate = estimate_median(values, forks);
    free(values);
    return estimate;
}

static double length_ns(struct pause_series series, size_t i)
{
    return get_number(json_array_get(series.samples, i), "pause_ns");
}

static double end_ns(struct pause_series series, size_t i)
{
    return get_number(json_array_get(series.samples, i), "end_ns");
}

static double run_ns(struct pause_series series)
{
    return end_ns(series, json_array_size(series.samples) - 1);
}

double series_count(struct pause_series series)
{
    return (double)json_array_size(series.samples);
}

double series_missed_fraction(struct pause_series series)
{
    double missed = 0;
    for (size_t i = 0; i < json_array_size(series.samples); i++)
        missed += length_ns(series, i) > get_number(series.params, "pause_goal");
    return missed / series_count(series);
}

double series_p99_ns(struct pause_series series)
{
    size_t count = json_array_size(series.samples);
    double *lengths = allocate(count, sizeof *lengths);
    for (size_t i = 0; i < count; i++)
        lengths[i] = length_ns(series, i);
    double p99 = quantile(lengths, count, 0.99);
    free(lengths);
    return p99;
}

static double series_gc_ns(struct pause_series series)
{
    double total = 0;
    for (size_t i = 0; i < json_array_size(series.samples); i++)
        total += length_ns(series, i);
    return total;
}

double series_gc_time_fraction(struct pause_series series)
{
    return series_gc_ns(series) / run_ns(series);
}

double series_full_pauses(struct pause_series series)
{
    double count = 0;
    for (size_t i = 0; i < json_array_size(series.samples); i++)
        count += same_text(get_text(json_array_get(series.samples, i), "kind"), "full");
    return count;
}

/* Some worst window ends with a pause, unless it would begin before the run: then it begins with
 * that. */
double series_utilisation(struct pause_series series, double window_ns)
{
    if (!(window_ns <= run_ns(series)))
        return NAN;
    double worst = 0, inside = 0, in_first_window = 0;
    for (size_t last = 0, first = 0; last < json_array_size(series.samples); last++) {
        double start = end_ns(series, last) - window_ns;
        inside += length_ns(series, last);
        for (; first < last && end_ns(series, first) <= start; first++)
            inside -= length_ns(series, first);
        worst = fmax(worst, inside - fdim(start, end_ns(series, first) - length_ns(series, first)));
        in_first_window += fdim(length_ns(series, last), fmax(start, 0));
    }
    return 1 - fmax(worst, in_first_window) / window_ns;
}

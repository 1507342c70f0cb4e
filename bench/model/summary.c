#include "model/summary.h"

#include <stdlib.h>

double sample_value(const struct benchmark *benchmark, const json_t *sample, const char *key)
{
    const json_t *stored = json_object_get(sample, key);
    if (stored)
        return number_or_nan(stored);
    const char *dot = strchr(key, '.'); /* "engine.counter" */
    if (dot)
        return get_number(json_object_getn(sample, key, (size_t)(dot - key)), dot + 1);
    for (const struct bench_metric *metric = benchmark ? benchmark->metrics : NULL;
         metric && metric->key; metric++) {
        if (metric->derive && same_text(metric->key, key)) {
            double value = metric->derive(sample);
            return isfinite(value) ? value : NAN;
        }
    }
    return NAN;
}

uint64_t forks_done(const json_t *one_case)
{
    size_t count = json_array_size(samples_of(one_case));
    return count > 0 ? get_count(json_array_get(samples_of(one_case), count - 1), "fork") + 1 : 0;
}

double *fork_medians(const json_t *one_case, const char *key, size_t *count)
{
    const struct benchmark *benchmark = benchmark_of(one_case);
    const json_t *samples = samples_of(one_case);
    size_t total = json_array_size(samples), in_fork = 0;
    double *medians = allocate(total, sizeof *medians), *values = allocate(total, sizeof *values);
    bool has_forks = forks_done(one_case) > 1; /* spares a long log the lookups */
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        const json_t *sample = json_array_get(samples, i), *next = json_array_get(samples, i + 1);
        values[in_fork] = sample_value(benchmark, sample, key);
        if (!isnan(values[in_fork]))
            in_fork++;
        if (in_fork > 0 &&
            (!next || (has_forks && get_count(next, "fork") != get_count(sample, "fork")))) {
            medians[(*count)++] = quantile(values, in_fork, 0.5);
            in_fork = 0;
        }
    }
    free(values);
    return medians;
}

json_t *estimate_to_json(struct estimate estimate)
{
    return json_pack("{so so so so}", "median", json_number(estimate.median), "low",
                     json_number(estimate.low), "high", json_number(estimate.high), "coverage",
                     json_number(estimate.coverage));
}

struct estimate estimate_from_json(const json_t *stored)
{
    return (struct estimate){get_number(stored, "median"), get_number(stored, "low"),
                             get_number(stored, "high"), get_number(stored, "coverage")};
}

struct estimate case_estimate(const json_t *one_case, const char *key)
{
    size_t count;
    double *medians = fork_medians(one_case, key, &count);
    struct estimate estimate = estimate_median(medians, count);
    free(medians);
    if (count > 0)
        return estimate;
    return estimate_from_json(json_object_get(json_object_get(one_case, "summary"), key));
}

void set_summary(json_t *one_case, const char *key, struct estimate estimate)
{
    json_object_set_new(object_member(one_case, "summary"), key, estimate_to_json(estimate));
}

void summarise_cases(json_t *cases)
{
    const struct benchmark *benchmark;
    for (size_t index = 0; (benchmark = benchmark_at(index)); index++) {
        json_t *own = cases_of(cases, benchmark), *one_case;
        size_t i;
        json_array_foreach (own, i, one_case) {
            json_object_del(one_case, "summary");
            for (const struct bench_metric *metric = benchmark->metrics; metric->key; metric++)
                set_summary(one_case, metric->key, case_estimate(one_case, metric->key));
        }
        if (benchmark->conclude)
            benchmark->conclude(own);
        json_decref(own);
    }
}

struct estimate paired_ratio(const json_t *above, const json_t *below, const char *key)
{
    size_t count, below_count;
    double *ratios = fork_medians(above, key, &count);
    double *divisors = fork_medians(below, key, &below_count);
    count = min_size(count, below_count);
    for (size_t i = 0; i < count; i++)
        ratios[i] /= divisors[i];
    struct estimate estimate = estimate_median(ratios, count);
    free(ratios);
    free(divisors);
    return estimate;
}

void summarise_speed_up(json_t *cases, const char *time, const char *key, const char *parameter,
                        json_t *baseline)
{
    json_t *baselines = json_array(), *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case) {
        const json_t *value = json_object_get(params_of(one_case), parameter);
        if (baseline ? json_equal(value, baseline) : !value)
            json_array_append(baselines, one_case);
    }
    json_t *twins = index_cases(baselines, parameter);
    json_array_foreach (cases, i, one_case) {
        const json_t *twin = find_case(twins, one_case, parameter);
        if (twin && json_object_get(params_of(one_case), parameter))
            set_summary(one_case, key, paired_ratio(twin, one_case, time));
    }
    json_decref(baselines);
    json_decref(twins);
    json_decref(baseline);
}

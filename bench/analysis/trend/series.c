#include "analysis/trend/series.h"

#include "analysis/findings/wording.h"
#include "analysis/pairs/fork_ratios.h"
#include "model/summary.h"
#include "stats/change_points.h"
#include "stats/ratio.h"
#include "trial/counter_metrics.h"

/* The least standard deviation of a point. Equal builds' counts differ by under 0.1%. */
#define COUNT_NOISE 0.0003
#define LEAST_TIME_NOISE 0.002

/* A time's logarithm is fitted to that of `reference_ns`, a fixed loop that shows the machine's
 * speed. These are the greatest slope allowed, and the slope's standard error. */
#define STEEPEST_DRIFT 1.5
#define DRIFT_UNCERTAINTY 0.2

/* Other work lifts a run's median above its fastest samples. Those are slowed too, by about this
 * share of the gap, which therefore counts as their error. */
#define DISTURBANCE_LEFT 0.1

/* Fewer differences between commits cannot tell the noise. `ab` files then rely on their pairs, and
 * separate runs are taken to be as noisy as the worst case on a shared machine. */
enum { DIFFERENCES_FOR_NOISE = 8, ASSUMED_FREEDOM = 15 };
#define ASSUMED_TIME_NOISE 0.025

/* What one run measured of one case. */
struct reading {
    struct trend_point point;
    const struct result *base;
    struct bench_case *base_case;
    double reference; /* the logarithm of the reference loop's time, or NaN */
    double pairs;
};

struct readings {
    VECTOR_MEMBERS(struct reading);
    struct trend_series series;
};

/* The mean logarithm of the fastest tenth of the samples. Other work only ever adds time, and on
 * a shared machine it may do so to most samples of a run. */
static double undisturbed(const struct bench_case *one_case, const struct metric *metric)
{
    if (is_series(one_case) || metric_unit(metric) != UNIT_NS)
        return log(case_median(one_case, metric));
    AUTO_FREE struct numbers times = {0};
    FOR_EACH (sample, one_case->samples)
        if (sample_value(sample, metric) > 0)
            APPEND(times, sample_value(sample, metric));
    sort_numbers(&times);
    times.count = divide_up(times.count, 10);
    double sum = 0;
    FOR_EACH_VALUE (time, times)
        sum += log(time);
    return times.count > 0 ? sum / (double)times.count : NAN;
}

static void read_alone(struct reading *reading, const struct metric *metric)
{
    const struct bench_case *one_case = reading->point.one_case;
    reading->point.value = undisturbed(one_case, metric);
    if (metric_unit(metric) != UNIT_NS)
        return;
    reading->reference = undisturbed(one_case, &reference_ns_metric);
    double disturbance = log(case_median(one_case, metric)) - reading->point.value;
    reading->point.variance = isfinite(disturbance) ? pow(DISTURBANCE_LEFT * disturbance, 2) : 0;
}

static void read_pairs(struct reading *reading, const struct metric *metric)
{
    struct bench_case *sides[SIDES] = {reading->base_case, reading->point.one_case};
    if (!sides[SIDE_BASE])
        return;
    AUTO_FREE struct numbers ratios =
        fork_ratios(sides, metric, ab_pairing(sides[SIDE_BASE], metric));
    bool is_count = is_counted(reading->point.one_case);
    reading->pairs = (double)ratios.count;
    if (reading->pairs < (is_count ? 1 : 2))
        return;
    struct ratio_pool pool = {0};
    pool_add_pairs(&pool, &ratios, NULL);
    reading->point.value = log(ratio_of_pairs(&ratios, NULL, DESCRIPTIVE_LEVEL).value);
    reading->point.variance = is_count ? 0 : pool.variance;
}

/* The slope comes from neighbouring runs, so a step or an outlier is only one point of the fit. */
static void correct_for_drift(struct readings *readings)
{
    AUTO_FREE struct numbers references = {0}, of_reference = {0}, of_value = {0};
    const struct reading *last = NULL;
    FOR_EACH (reading, *readings) {
        if (!isfinite(reading->reference))
            continue;
        APPEND(references, reading->reference);
        if (last) {
            APPEND(of_reference, reading->reference - last->reference);
            APPEND(of_value, reading->point.value - last->point.value);
        }
        last = reading;
    }
    double slope = robust_slope(&of_reference, &of_value, STEEPEST_DRIFT);
    double usual = quantile(&references, 0.5);
    FOR_EACH (reading, *readings) {
        double drift = isfinite(reading->reference) ? reading->reference - usual : 0;
        reading->point.value -= slope * drift;
        reading->point.variance += pow(DRIFT_UNCERTAINTY * drift, 2);
    }
}

/* A few pairs may agree by chance, so no file's pairs count as steadier than the usual file's.
 * Returns the degrees of freedom of them all. */
static double moderate_variances(struct readings *readings)
{
    AUTO_FREE struct numbers of_one_pair = {0};
    double freedom = 0;
    FOR_EACH (reading, *readings) {
        APPEND(of_one_pair, reading->point.variance * reading->pairs);
        freedom += (reading->pairs - 1) / 2;
    }
    double usual = quantile(&of_one_pair, 0.5);
    FOR_EACH (reading, *readings)
        reading->point.variance = fmax(reading->point.variance, usual / reading->pairs);
    return freedom;
}

/* The median of one commit's runs. The more they disagree, the less it weighs. */
static struct trend_point merge_runs(const struct reading *runs, size_t count)
{
    AUTO_FREE struct numbers values = {0}, variances = {0};
    for (size_t i = 0; i < count; i++) {
        APPEND(values, runs[i].point.value);
        APPEND(variances, runs[i].point.variance);
    }
    struct trend_point point = runs[0].point;
    point.runs = count;
    point.value = quantile(&values, 0.5);
    FOR_EACH (value, values)
        *value = pow(*value - point.value, 2);
    point.variance = quantile(&variances, 0.5) / (double)count + quantile(&values, 0.5);
    return point;
}

static int by_base_and_commit(const void *left, const void *right)
{
    const struct trend_point *a = left, *b = right;
    if (a->base != b->base)
        return a->base < b->base ? -1 : 1;
    return (a->commit > b->commit) - (a->commit < b->commit);
}

static void merge_into_points(struct readings *readings)
{
    struct trend_series *series = &readings->series;
    qsort(readings->items, readings->count, sizeof *readings->items, by_base_and_commit);
    for (size_t start = 0, end = 0; start < readings->count; start = end) {
        const struct reading *first = &readings->items[start];
        while (end < readings->count && by_base_and_commit(first, &readings->items[end]) == 0)
            end++;
        size_t base = first->point.base;
        if (series->is_paired && (start == 0 || first[-1].point.base != base))
            APPEND(series->points, {.commit = base,
                                    .base = base,
                                    .result = first->base,
                                    .one_case = first->base_case});
        APPEND(series->points, merge_runs(first, end - start));
    }
    qsort(series->points.items, series->points.count, sizeof *series->points.items,
          by_base_and_commit);
}

size_t end_of_base(const struct trend_series *series, size_t start)
{
    size_t end = start;
    while (end < series->points.count &&
           series->points.items[end].base == series->points.items[start].base)
        end++;
    return end;
}

/* What no single run can show: how runs, and builds, differ among themselves. */
static void add_noise_between_commits(struct trend_series *series)
{
    AUTO_FREE struct observations differences = {0};
    FOR_EACH (point, series->points)
        if (point > series->points.items && point[-1].base == point->base)
            APPEND(differences,
                   {point->value - point[-1].value, point->variance + point[-1].variance});
    bool is_short = differences.count < DIFFERENCES_FOR_NOISE;
    double excess = fmax(pow(LEAST_TIME_NOISE, 2), excess_variance(&differences));
    if (is_counted(series->subject)) {
        /* Simulated misses also move with the addresses of code and data. */
        bool is_simulated = starts_with(series->metric->key, "simulated_");
        excess = fmax(pow(COUNT_NOISE, 2),
                      is_simulated && !is_short ? excess_variance(&differences) : 0);
        series->freedom = 1e6; /* the noise is known */
    } else if (series->is_paired) {
        excess = is_short ? pow(LEAST_TIME_NOISE, 2) : excess;
    } else {
        excess = is_short ? fmax(excess, pow(ASSUMED_TIME_NOISE, 2)) : excess;
        series->freedom = is_short ? ASSUMED_FREEDOM : (double)differences.count / 2;
    }

    AUTO_FREE struct numbers variances = {0};
    FOR_EACH (point, series->points) {
        point->variance += excess;
        if (point->runs > 0)
            APPEND(variances, point->variance);
    }
    series->noise = sqrt(quantile(&variances, 0.5));
}

/* A copy of a file, such as latest.json, is no second run. */
static bool repeats_a_run(const struct readings *readings, const struct trend_point *point)
{
    FOR_EACH (other, *readings)
        if (other->point.commit == point->commit && other->point.value == point->value &&
            same_text(other->point.result->date, point->result->date))
            return true;
    return false;
}

static size_t host_number(struct results *hosts, struct result *result)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (same_hardware(hosts->items[i]->host, result->host) &&
            same_text(hosts->items[i]->build->compiler, result->build->compiler))
            return i;
    APPEND(*hosts, result);
    return hosts->count - 1;
}

struct collection {
    VECTOR_MEMBERS(struct readings);
    struct text_numbering keys;
};

static void add_run(struct collection *all, const struct gate *gate, const struct commit_run *run)
{
    const struct result *base = run->sides[SIDE_BASE], *result = run->sides[SIDE_NEW];
    AUTO_INDEX struct case_index bases =
        index_cases(base ? &base->cases : &(struct cases){0}, NULL);
    FOR_EACH_VALUE (one_case, result->cases) {
        const struct metric *metric = gated_metric(gate, one_case);
        if (!is_known_benchmark(one_case->benchmark))
            continue;
        struct reading reading = {
            .point = {.commit = run->commits[SIDE_NEW],
                      .base = run->commits[SIDE_BASE],
                      .value = NAN,
                      .result = result,
                      .one_case = one_case},
            .base = base,
            .base_case = find_case(&bases, one_case),
            .reference = NAN,
        };
        (base ? read_pairs : read_alone)(&reading, metric);
        if (!isfinite(reading.point.value))
            continue;
        const char *key = format_text("%zu %d %s", run->host, !base, case_identity(one_case, NULL));
        size_t number = text_number(&all->keys, key);
        if (number >= all->count)
            APPEND(
                *all,
                {.series = {
                     .subject = one_case, .metric = metric, .host = run->host, .is_paired = base}});
        if (!repeats_a_run(&all->items[number], &reading.point))
            APPEND(all->items[number], reading);
    }
}

static void name_series(struct trend *trend)
{
    AUTO_FREE struct cases all = {0};
    FOR_EACH (series, trend->series)
        APPEND(all, series->subject);
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(&all, benchmark_at(i));
        struct params naming = telling_parameters(&own);
        FOR_EACH (series, trend->series) {
            if (series->subject->benchmark != benchmark_at(i))
                continue;
            series->name = benchmark_at(i)->name;
            if (*describe_case(series->subject, &naming, NULL))
                append_text(&series->name, " ", "%s", say_case(series->subject, &naming));
        }
    }
}

void collect_series(const struct gate *gate, struct trend *trend)
{
    struct collection all = {0};
    FOR_EACH (run, trend->runs) {
        run->host = host_number(&trend->hosts, run->sides[SIDE_NEW]);
        add_run(&all, gate, run);
    }
    FOR_EACH (readings, all) {
        struct trend_series *series = &readings->series;
        if (series->is_paired)
            series->freedom = moderate_variances(readings);
        else
            correct_for_drift(readings);
        merge_into_points(readings);
        add_noise_between_commits(series);
        series->threshold = threshold_for(gate, series->subject);
        if (series->points.count >= 2)
            APPEND(trend->series, *series);
        else
            free(series->points.items);
        free(readings->items);
    }
    free(all.items);
    text_numbering_release(&all.keys);
    name_series(trend);
}

#include "stats/blocks.h"

#include "platform/random.h"
#include "stats/distributions.h"

enum {
    MOST_BLOCKS = 10, /* few and long, as a program's phases may be */
    LEAST_BLOCKS = 4,
    LEAST_IN_BLOCK = 5,
    LEAST_BEYOND_PERCENTILE = 5,
    RESAMPLES = 400,
};

static size_t count_blocks(size_t values)
{
    size_t blocks = min_size(values / LEAST_IN_BLOCK, MOST_BLOCKS);
    return blocks < LEAST_BLOCKS ? 1 : blocks;
}

/* The statistic of a series in which each block occurs so many times. */
typedef double block_statistic(const void *series, const size_t times[MOST_BLOCKS]);

static struct series_estimate resample(block_statistic *statistic, const void *series,
                                       size_t blocks)
{
    size_t once[MOST_BLOCKS] = {0};
    for (size_t i = 0; i < blocks; i++)
        once[i] = 1;
    struct series_estimate estimate = {statistic(series, once), NAN, (double)blocks - 1};
    if (blocks < LEAST_BLOCKS)
        return estimate;
    struct random random = {1};
    double squares = 0;
    for (int round = 0; round < RESAMPLES; round++) {
        size_t times[MOST_BLOCKS] = {0};
        for (size_t i = 0; i < blocks; i++)
            times[random_below(&random, blocks)]++;
        squares += pow(log(statistic(series, times) / estimate.value), 2);
    }
    if (isfinite(squares))
        estimate.variance = squares / RESAMPLES * (double)blocks / estimate.freedom;
    return estimate;
}

struct block_sums {
    double over[MOST_BLOCKS];
    double under[MOST_BLOCKS];
};

static double quotient(const void *series, const size_t times[MOST_BLOCKS])
{
    const struct block_sums *sums = series;
    double over = 0, under = 0;
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        over += (double)times[i] * sums->over[i];
        under += (double)times[i] * sums->under[i];
    }
    return under > 0 ? over / under : NAN;
}

struct series_estimate series_quotient(const struct numbers *over, const struct numbers *under)
{
    size_t blocks = count_blocks(over->count);
    struct block_sums sums = {0};
    for (size_t i = 0; i < over->count; i++) {
        sums.over[i * blocks / over->count] += over->items[i];
        sums.under[i * blocks / over->count] += under->items[i];
    }
    return resample(quotient, &sums, blocks);
}

struct placed_value {
    double value;
    size_t block;
};

struct ranked_series {
    VECTOR_MEMBERS(struct placed_value); /* the largest first */
    size_t sizes[MOST_BLOCKS];
    size_t percent;
};

static int descending(const void *left, const void *right)
{
    const struct placed_value *a = left, *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

static double percentile(const void *series, const size_t times[MOST_BLOCKS])
{
    const struct ranked_series *ranked = series;
    size_t count = 0, seen = 0;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        count += times[i] * ranked->sizes[i];
    size_t beyond = count - nearest_rank(ranked->percent, count);
    FOR_EACH (placed, *ranked)
        if ((seen += times[placed->block]) > beyond)
            return placed->value;
    return NAN;
}

struct series_estimate series_percentile(const struct numbers *values, size_t percent)
{
    size_t count = values->count;
    bool is_bounded = count - nearest_rank(percent, count) >= LEAST_BEYOND_PERCENTILE;
    size_t blocks = is_bounded ? count_blocks(count) : 1;
    AUTO_FREE struct ranked_series ranked = {.percent = percent};
    for (size_t i = 0; i < count; i++) {
        APPEND(ranked, {values->items[i], i * blocks / count});
        ranked.sizes[i * blocks / count]++;
    }
    if (count > 0)
        qsort(ranked.items, count, sizeof *ranked.items, descending);
    return resample(percentile, &ranked, blocks);
}

struct estimate ratio_of_series(struct series_estimate over, struct series_estimate under,
                                double level)
{
    double ratio = under.value > 0 ? over.value / under.value : NAN;
    double variance = over.variance + under.variance;
    if (isnan(ratio + variance))
        return without_interval(ratio);
    double t = student_critical_value(level, fmin(over.freedom, under.freedom));
    double factor = exp(t * sqrt(variance));
    return (struct estimate){ratio, ratio / factor, ratio * factor, 1 - level};
}

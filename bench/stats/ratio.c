#include "stats/ratio.h"

#include "stats/distributions.h"

struct trimmed {
    double mean;
    double squares; /* of the winsorised values, about their mean */
    double kept;
    double all;
};

static double logarithm(double value)
{
    return log(fmax(value, NEXT_TO_NOTHING));
}

static double unchanged(double value)
{
    return value;
}

/* Of the scaled `values`, less their scaled `partners` unless that is NULL. */
static struct trimmed trim(const struct numbers *values, const struct numbers *partners,
                           double (*scale)(double))
{
    size_t count = partners ? min_size(values->count, partners->count) : values->count;
    AUTO_FREE double *terms = allocate(count, sizeof *terms);
    for (size_t i = 0; i < count; i++)
        terms[i] = scale(values->items[i]) - (partners ? scale(partners->items[i]) : 0);
    sort_numbers(&(struct numbers){terms, count, count});

    size_t cut = count / 5;
    double winsorised_sum = 0, kept_sum = 0, squares = 0, kept = (double)(count - 2 * cut);
    for (size_t i = 0; i < count; i++) {
        kept_sum += i >= cut && i < count - cut ? terms[i] : 0;
        terms[i] = fmin(fmax(terms[i], terms[cut]), terms[count - 1 - cut]);
        winsorised_sum += terms[i];
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(terms[i] - winsorised_sum / (double)count, 2);
    return (struct trimmed){kept_sum / kept, squares, kept, (double)count};
}

static struct estimate around(double difference, double variance, double freedom, double level)
{
    if (fabs(difference) < 1e-13)
        difference = 0;
    if (isnan(variance))
        return without_interval(difference);
    /* An exact count has no spread but rounding's, and needs no distribution. */
    double margin = variance < 1e-24 ? 0 : sqrt(variance) * student_critical_value(level, freedom);
    return (struct estimate){difference, difference - margin, difference + margin, 1 - level};
}

static double variance_of_pairs(struct trimmed pairs)
{
    double all = pairs.all;
    return all < 2 ? NAN : pairs.squares / (all - 1) * all / (pairs.kept * pairs.kept);
}

static double variance_of_mean(struct trimmed sample)
{
    return sample.kept < 2 ? NAN : sample.squares / (sample.kept * (sample.kept - 1));
}

static struct estimate compare_groups(const struct numbers *over, const struct numbers *under,
                                      double (*scale)(double), double level)
{
    struct trimmed a = trim(over, NULL, scale), b = trim(under, NULL, scale);
    double of_a = variance_of_mean(a), of_b = variance_of_mean(b);
    double freedom =
        pow(of_a + of_b, 2) / (of_a * of_a / (a.kept - 1) + of_b * of_b / (b.kept - 1));
    return around(a.mean - b.mean, of_a + of_b, freedom, level);
}

static struct estimate compare_pairs(const struct numbers *over, const struct numbers *under,
                                     double (*scale)(double), double level)
{
    struct trimmed pairs = trim(over, under, scale);
    double variance = variance_of_pairs(pairs);
    return around(pairs.mean, variance, pairs.kept - 1, level);
}

static struct estimate exponential(struct estimate logs)
{
    return (struct estimate){exp(logs.value), exp(logs.low), exp(logs.high), logs.coverage};
}

struct estimate ratio_of_groups(const struct numbers *over, const struct numbers *under,
                                double level)
{
    return exponential(compare_groups(over, under, logarithm, level));
}

struct estimate ratio_of_pairs(const struct numbers *over, const struct numbers *under,
                               double level)
{
    return exponential(compare_pairs(over, under, logarithm, level));
}

double trimmed_geometric_mean(const struct numbers *ratios)
{
    return exp(trim(ratios, NULL, logarithm).mean);
}

static void pool_add(struct ratio_pool *pool, double variance, double freedom)
{
    pool->ratios++;
    pool->variance += variance;
    pool->squares_over_freedom += variance * variance / freedom;
}

void pool_add_pairs(struct ratio_pool *pool, const struct numbers *over,
                    const struct numbers *under)
{
    struct trimmed pairs = trim(over, under, logarithm);
    pool_add(pool, variance_of_pairs(pairs), pairs.kept - 1);
}

struct estimate pooled_interval(const struct ratio_pool *pool, double mean, double level)
{
    double variance = pool->variance / (pool->ratios * pool->ratios);
    double freedom = pool->variance * pool->variance / pool->squares_over_freedom;
    return exponential(around(log(mean), variance, freedom, level));
}

/* Of one ratio among the pairs. */
static double variance_of_one(struct trimmed pairs)
{
    return variance_of_pairs(pairs) * pairs.all;
}

struct estimate mean_of_ratio_sets(const struct numbers *sets, size_t count, double level)
{
    const double borrowed_freedom = 4;
    AUTO_FREE struct trimmed *trimmed = allocate(count, sizeof *trimmed);
    double logs = 0, squares = 0, all_freedom = 0;
    for (size_t i = 0; i < count; i++) {
        trimmed[i] = trim(&sets[i], NULL, logarithm);
        logs += trimmed[i].mean;
        squares += variance_of_one(trimmed[i]) * (trimmed[i].kept - 1);
        all_freedom += trimmed[i].kept - 1;
    }
    struct ratio_pool pool = {0};
    for (size_t i = 0; i < count; i++) {
        double own = variance_of_one(trimmed[i]), freedom = trimmed[i].kept - 1;
        double moderated = (freedom * own + borrowed_freedom * squares / all_freedom) /
                           (freedom + borrowed_freedom);
        pool_add(&pool, fmax(own, moderated) / trimmed[i].all, freedom);
    }
    return pooled_interval(&pool, exp(logs / (double)count), level);
}

struct estimate difference_of_groups(const struct numbers *after, const struct numbers *before,
                                     double level)
{
    return compare_groups(after, before, unchanged, level);
}

struct estimate difference_of_pairs(const struct numbers *after, const struct numbers *before,
                                    double level)
{
    return compare_pairs(after, before, unchanged, level);
}

void slope_add_group(struct slope *slope, const struct numbers *x, const struct numbers *y)
{
    double mean = 0;
    FOR_EACH_VALUE (value, *x)
        mean += logarithm(value) / (double)x->count;
    for (size_t i = 0; i < x->count; i++) {
        slope->products += (logarithm(x->items[i]) - mean) * logarithm(y->items[i]);
        slope->squares += pow(logarithm(x->items[i]) - mean, 2);
    }
}

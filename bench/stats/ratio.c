#include "stats/ratio.h"

#include "stats/distributions.h"

struct trimmed {
    double mean;
    double squares; /* of the winsorised values, about their mean */
    double kept;
};

static double logarithm(double value)
{
    return log(fmax(value, NEXT_TO_NOTHING));
}

/* Of the logarithms of `values`, or of their ratios to `divisors` unless that is NULL. */
static struct trimmed trim(const struct numbers *values, const struct numbers *divisors)
{
    size_t count = divisors ? min_size(values->count, divisors->count) : values->count;
    AUTO_FREE double *logs = allocate(count, sizeof *logs);
    for (size_t i = 0; i < count; i++)
        logs[i] = logarithm(values->items[i]) - (divisors ? logarithm(divisors->items[i]) : 0);
    sort_numbers(&(struct numbers){logs, count, count});

    size_t cut = count / 5;
    double winsorised_sum = 0, kept_sum = 0, squares = 0, kept = (double)(count - 2 * cut);
    for (size_t i = 0; i < count; i++) {
        kept_sum += i >= cut && i < count - cut ? logs[i] : 0;
        logs[i] = fmin(fmax(logs[i], logs[cut]), logs[count - 1 - cut]);
        winsorised_sum += logs[i];
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(logs[i] - winsorised_sum / (double)count, 2);
    return (struct trimmed){kept_sum / kept, squares, kept};
}

static struct estimate around(double difference, double variance, double freedom, double level)
{
    if (fabs(difference) < 1e-13)
        difference = 0;
    if (isnan(variance))
        return without_interval(exp(difference));
    /* An exact count has no spread but rounding's, and needs no distribution. */
    double margin = variance < 1e-24 ? 0 : sqrt(variance) * student_critical_value(level, freedom);
    return (struct estimate){exp(difference), exp(difference - margin), exp(difference + margin),
                             1 - level};
}

static double variance_of_mean(struct trimmed sample)
{
    return sample.kept < 2 ? NAN : sample.squares / (sample.kept * (sample.kept - 1));
}

struct estimate ratio_of_groups(const struct numbers *over, const struct numbers *under,
                                double level)
{
    struct trimmed a = trim(over, NULL), b = trim(under, NULL);
    double of_a = variance_of_mean(a), of_b = variance_of_mean(b);
    double freedom =
        pow(of_a + of_b, 2) / (of_a * of_a / (a.kept - 1) + of_b * of_b / (b.kept - 1));
    return around(a.mean - b.mean, of_a + of_b, freedom, level);
}

struct estimate ratio_of_pairs(const struct numbers *over, const struct numbers *under,
                               double level)
{
    struct trimmed pairs = trim(over, under);
    double all = (double)min_size(over->count, under->count);
    double variance = all < 2 ? NAN : pairs.squares / (all - 1) * all / (pairs.kept * pairs.kept);
    return around(pairs.mean, variance, pairs.kept - 1, level);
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

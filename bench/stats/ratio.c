#include "stats/ratio.h"

#include "base/support.h"
#include "stats/statistics.h"
#include "stats/student.h"

#include <stdlib.h>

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
static struct trimmed trim(const double *values, const double *divisors, size_t count)
{
    double *logs = allocate(count, sizeof *logs), winsorised_sum = 0, kept_sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        logs[i] = logarithm(values[i]) - (divisors ? logarithm(divisors[i]) : 0);
    sort_values(logs, count);

    size_t cut = count / 5;
    for (size_t i = 0; i < count; i++) {
        kept_sum += i >= cut && i < count - cut ? logs[i] : 0;
        logs[i] = fmin(fmax(logs[i], logs[cut]), logs[count - 1 - cut]);
        winsorised_sum += logs[i];
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(logs[i] - winsorised_sum / (double)count, 2);
    free(logs);
    double kept = (double)(count - 2 * cut);
    return (struct trimmed){kept_sum / kept, squares, kept};
}

double typical_value(const double *values, size_t count)
{
    double centre = exp(trim(values, NULL, count).mean);
    return centre < 2 * NEXT_TO_NOTHING ? 0 : centre;
}

static struct ratio around(double difference, double variance, double freedom, double level)
{
    /* An exact count has no spread but rounding's, and needs no distribution. */
    double margin = isnan(variance)    ? NAN
                    : variance < 1e-24 ? 0
                                       : sqrt(variance) * student_critical_value(level, freedom);
    if (fabs(difference) < 1e-13)
        difference = 0;
    return (struct ratio){exp(difference), exp(difference - margin), exp(difference + margin)};
}

static double variance_of_mean(struct trimmed sample)
{
    return sample.kept < 2 ? NAN : sample.squares / (sample.kept * (sample.kept - 1));
}

struct ratio ratio_of_groups(const double *base, size_t base_count, const double *changed,
                             size_t changed_count, double level)
{
    struct trimmed a = trim(base, NULL, base_count), b = trim(changed, NULL, changed_count);
    double of_a = variance_of_mean(a), of_b = variance_of_mean(b);
    double freedom =
        pow(of_a + of_b, 2) / (of_a * of_a / (a.kept - 1) + of_b * of_b / (b.kept - 1));
    return around(b.mean - a.mean, of_a + of_b, freedom, level);
}

struct ratio ratio_of_pairs(const double *base, const double *changed, size_t count, double level)
{
    struct trimmed pairs = trim(changed, base, count);
    double all = (double)count;
    double variance = count < 2 ? NAN : pairs.squares / (all - 1) * all / (pairs.kept * pairs.kept);
    return around(pairs.mean, variance, pairs.kept - 1, level);
}

void slope_add_group(struct slope *slope, const double *x, const double *y, size_t count)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += logarithm(x[i]) / (double)count;
    for (size_t i = 0; i < count; i++) {
        slope->products += (logarithm(x[i]) - mean) * logarithm(y[i]);
        slope->squares += pow(logarithm(x[i]) - mean, 2);
    }
}

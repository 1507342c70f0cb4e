#include "stats/statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    sort_values(values, count);
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return values[count - 1];
    return values[below] + (position - (double)below) * (values[below + 1] - values[below]);
}

static double binomial_chance(size_t heads, size_t tosses)
{
    double n = (double)tosses, k = (double)heads;
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
}

double binomial_tail(size_t heads, size_t tosses)
{
    double chance = 0;
    for (size_t k = 0; k <= heads && k <= tosses; k++)
        chance += binomial_chance(k, tosses);
    return fmin(chance, 1);
}

struct estimate estimate_median(double *values, size_t count)
{
    struct estimate estimate = {quantile(values, count, 0.5), NAN, NAN, NAN};
    if (count < 2)
        return estimate;
    size_t dropped = 0; /* from each end */
    double tail = binomial_chance(0, count);
    while (tail + binomial_chance(dropped + 1, count) <= 0.025)
        tail += binomial_chance(++dropped, count);
    estimate.low = values[dropped];
    estimate.high = values[count - 1 - dropped];
    estimate.coverage = 1 - 2 * tail;
    return estimate;
}

#include "stats/estimate.h"

#include "stats/distributions.h"

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_numbers(struct numbers *values)
{
    if (values->count > 0)
        qsort(values->items, values->count, sizeof *values->items, ascending);
}

double quantile(struct numbers *values, double share)
{
    if (values->count == 0)
        return NAN;
    sort_numbers(values);
    const double *sorted = values->items;
    double position = share * (double)(values->count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= values->count)
        return sorted[values->count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

struct estimate estimate_median(struct numbers *values)
{
    size_t count = values->count;
    double median = quantile(values, 0.5);
    if (count < 2)
        return without_interval(median);
    size_t dropped = 0; /* from each end */
    double tail = binomial_chance(0, count);
    while (tail + binomial_chance(dropped + 1, count) <= 0.025)
        tail += binomial_chance(++dropped, count);
    return (struct estimate){median, values->items[dropped], values->items[count - 1 - dropped],
                             1 - 2 * tail};
}

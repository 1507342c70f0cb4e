#include "stats/change_points.h"

/* A segment that grows value by value, in West's stable form (CACM 1979). */
struct segment {
    size_t start;
    double weight;
    double mean;
    double squares;
};

static void extend(struct segment *segment, struct observation next)
{
    double weight = 1 / next.variance, residual = next.value - segment->mean;
    segment->weight += weight;
    segment->mean += residual * (weight / segment->weight);
    segment->squares += weight * residual * (next.value - segment->mean);
}

struct observation segment_mean(const struct observations *series, size_t start, size_t end)
{
    struct segment segment = {0};
    for (size_t i = start; i < end; i++)
        extend(&segment, series->items[i]);
    return (struct observation){segment.mean, 1 / segment.weight};
}

struct indices find_segments(const struct observations *series, double penalty)
{
    /* Of the best partition of the first n values. */
    AUTO_FREE double *cost = allocate(series->count + 1, sizeof *cost);
    AUTO_FREE size_t *last_start = allocate(series->count + 1, sizeof *last_start);
    AUTO_FREE VECTOR_OF(struct segment) candidates = {0};
    for (size_t end = 1; end <= series->count; end++) {
        APPEND(candidates, {.start = end - 1});
        cost[end] = INFINITY;
        FOR_EACH (last, candidates) {
            extend(last, series->items[end - 1]);
            double total = cost[last->start] + last->squares + penalty;
            if (total < cost[end]) {
                cost[end] = total;
                last_start[end] = last->start;
            }
        }
        /* A segment that is already worse than a change here can never be the best. */
        size_t kept = 0;
        FOR_EACH (last, candidates)
            if (cost[last->start] + last->squares <= cost[end])
                candidates.items[kept++] = *last;
        candidates.count = kept;
    }

    size_t count = 1;
    for (size_t end = series->count; end > 0; end = last_start[end])
        count++;
    struct indices bounds = {allocate(count, sizeof *bounds.items), count, count};
    for (size_t end = series->count; end > 0; end = last_start[end])
        bounds.items[--count] = end;
    return bounds;
}

/* The mean of the smallest three quarters of the squared standardised differences, over what a
 * normal distribution gives. It is near 1 if each value has `excess` more variance than stated. */
static double trimmed_chi_square(const struct observations *differences, double excess)
{
    const double of_standard_normal = 0.3685;
    AUTO_FREE struct numbers squares = {0};
    FOR_EACH (difference, *differences)
        APPEND(squares, pow(difference->value, 2) / (difference->variance + 2 * excess));
    sort_numbers(&squares);
    squares.count = 3 * squares.count / 4;
    double sum = 0;
    FOR_EACH_VALUE (square, squares)
        sum += square;
    return sum / (double)squares.count / of_standard_normal;
}

double excess_variance(const struct observations *differences)
{
    double low = 1e-16, high = 1e4;
    if (differences->count < 2 || trimmed_chi_square(differences, low) <= 1)
        return 0;
    while (high > 1.001 * low) {
        double middle = sqrt(low * high);
        *(trimmed_chi_square(differences, middle) > 1 ? &low : &high) = middle;
    }
    return high;
}

double robust_deviance(struct observation measured, double level)
{
    const double freedom = 4;
    return (freedom + 1) * log1p(pow(measured.value - level, 2) / measured.variance / freedom);
}

double robust_slope(const struct numbers *x, const struct numbers *y, double steepest)
{
    /* The loss is convex, and falls while most of the weight |x| has a steeper slope. */
    double low = 0, high = steepest;
    while (high - low > 1e-6) {
        double slope = (low + high) / 2, pull = 0;
        for (size_t i = 0; i < x->count; i++)
            pull += y->items[i] > slope * x->items[i] ? x->items[i] : -x->items[i];
        *(pull > 0 ? &low : &high) = slope;
    }
    return low;
}

/* Expected values come from exhaustive search, or from how the data were made. */
#include "support/testing.h"

#include "platform/basics.h"
#include "platform/random.h"
#include "stats/change_points.h"

static double normal(struct random *random)
{
    double radius = sqrt(-2 * log1p(-random_fraction(random)));
    return radius * cos(2 * M_PI * random_fraction(random));
}

/* Bit n of `starts` is set where a segment starts. */
static double cost_of(const struct observations *series, unsigned starts, double penalty)
{
    double cost = 0, weights = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < series->count; i++) {
        struct observation one = series->items[i];
        weights += 1 / one.variance;
        sum += one.value / one.variance;
        squares += one.value * one.value / one.variance;
        if (i + 1 == series->count || starts >> (i + 1) & 1) {
            cost += squares - sum * sum / weights + penalty;
            weights = sum = squares = 0;
        }
    }
    return cost;
}

static void pelt_finds_the_best_of_all_partitions(void **state)
{
    struct random random = {1};
    for (size_t trial = 0; trial < 200; trial++) {
        AUTO_FREE struct observations series = {0};
        for (double level = 0; series.count <= trial % 11;) {
            double deviation = 0.3 + random_fraction(&random);
            level += random_below(&random, 4) == 0 ? 3 * normal(&random) : 0;
            APPEND(series, {level + deviation * normal(&random), deviation * deviation});
        }
        double penalty = 10 * random_fraction(&random);
        unsigned best = 1, found = 0;
        for (unsigned starts = 1; starts < 1U << series.count; starts += 2)
            if (cost_of(&series, starts, penalty) < cost_of(&series, best, penalty))
                best = starts;
        AUTO_FREE struct indices bounds = find_segments(&series, penalty);
        FOR_EACH_VALUE (bound, bounds)
            found |= 1U << bound;
        assert_int_equal(found, best | 1U << series.count);
    }
}

static void excess_variance_is_that_of_the_noise(void **state)
{
    struct random random = {2};
    AUTO_FREE struct observations differences = {0};
    /* Each value has a variance of 9, of which it knows 5. */
    while (differences.count < 4000)
        APPEND(differences, {3 * normal(&random) - 3 * normal(&random), 10});
    assert_near(excess_variance(&differences), 4, 0.7);
    for (size_t step = 0; step < 20; step++)
        differences.items[step].value += 1000;
    assert_near(excess_variance(&differences), 4, 0.9);
    FOR_EACH (difference, differences)
        difference->variance = 40;
    assert_true(excess_variance(&differences) == 0);
}

static void a_robust_slope_ignores_a_step(void **state)
{
    struct numbers x = {(double[]){1, -2, 3, 0.5, -1, 0}, 6, 6};
    struct numbers y = {(double[]){0.8, -1.6, 2.4, 50, -0.8, 7}, 6, 6};
    assert_near(robust_slope(&x, &y, 1.5), 0.8, 1e-5);
    assert_near(robust_slope(&x, &y, 0.5), 0.5, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pelt_finds_the_best_of_all_partitions),
        cmocka_unit_test(excess_variance_is_that_of_the_noise),
        cmocka_unit_test(a_robust_slope_ignores_a_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Expected values are SciPy 1.10's; each test names the function. */
#include "support/testing.h"

#include "platform/basics.h"
#include "platform/random.h"
#include "stats/distributions.h"
#include "stats/ratio.h"

static double base[] = {101, 98, 140, 103, 99, 97, 104, 100, 102, 95, 210};
static double changed[] = {112, 109, 118, 108, 171, 111, 107, 115, 110, 113, 104};

#define FIRST(count, values) (&(struct numbers){(values), (count), (count)})

static void assert_ratio(struct estimate ratio, double value, double low, double high)
{
    assert_near(ratio.value, value, 1e-7);
    assert_near(ratio.low, low, 1e-7);
    assert_near(ratio.high, high, 1e-7);
}

/* stats.t.isf(level / 2, freedom) */
static void critical_values_of_t(void **state)
{
    static const double rows[][3] = {
        {0.05, 1, 12.706204736}, {0.01, 4, 4.604094871},   {0.01, 2.5, 7.163728134},
        {1e-4, 9, 6.593682585},  {1e-6, 2, 999.999250011}, {0.005, 200, 2.838513688},
        {0.5, 30, 0.682755692},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_near(student_critical_value(rows[i][0], rows[i][1]) / rows[i][2], 1, 1e-7);
}

/* Of log(changed / base): stats.t.interval(0.99, ...) where there are too few to trim, and
 * mstats.trimmed_mean_ci(..., (0.2, 0.2), alpha=0.01) where a fifth is a whole number. */
static void paired_ratios(void **state)
{
    assert_ratio(ratio_of_pairs(FIRST(4, changed), FIRST(4, base), 0.01), 1.02178470, 0.69660536,
                 1.49875959);
    assert_ratio(ratio_of_pairs(FIRST(10, changed), FIRST(10, base), 0.01), 1.10650709, 1.01492862,
                 1.20634882);
}

/* The shifts at which stats.ttest_ind(..., trim=0.2, equal_var=False) on the logs gives 0.01. */
static void unpaired_ratios(void **state)
{
    assert_ratio(ratio_of_groups(FIRST(3, changed), FIRST(4, base), 0.01), 1.03327042, 0.66309955,
                 1.61008671);
    assert_ratio(ratio_of_groups(FIRST(7, changed), FIRST(11, base), 0.01), 1.10463412, 1.01263300,
                 1.20499387);
}

static void exact_counts_and_lone_values(void **state)
{
    static double zeros[] = {0, 0, 0}, sevens[] = {7, 7, 7}, eights[] = {8, 8};
    assert_ratio(ratio_of_groups(FIRST(2, eights), FIRST(3, sevens), 0.01), 8 / 7.0, 8 / 7.0,
                 8 / 7.0);
    assert_ratio(ratio_of_pairs(FIRST(3, zeros), FIRST(3, zeros), 0.01), 1, 1, 1);
    assert_true(ratio_of_groups(FIRST(3, sevens), FIRST(3, zeros), 0.01).low > 1000);
    assert_true(isnan(ratio_of_groups(FIRST(2, eights), FIRST(1, sevens), 0.01).low));
    assert_true(isnan(ratio_of_pairs(FIRST(1, eights), FIRST(1, sevens), 0.01).low));
}

/* With noise like a shared machine's: a little always, and half as much again one time in five. */
static void intervals_keep_their_level(void **state)
{
    enum { TRIALS = 2000, FORKS = 12 };
    struct random random = {1};
    int paired_misses = 0, unpaired_misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double times[2][FORKS];
        for (size_t i = 0; i < 2 * FORKS; i++)
            times[i % 2][i / 2] =
                (1 + random_fraction(&random) / 10) * (random_below(&random, 5) ? 1 : 1.5);
        struct estimate paired =
            ratio_of_pairs(FIRST(FORKS, times[1]), FIRST(FORKS, times[0]), 0.01);
        struct estimate unpaired =
            ratio_of_groups(FIRST(FORKS, times[1]), FIRST(FORKS, times[0]), 0.01);
        paired_misses += paired.low > 1 || paired.high < 1;
        unpaired_misses += unpaired.low > 1 || unpaired.high < 1;
    }
    assert_in_range(paired_misses, 1, 33); /* 20 are allowed for; this is three deviations more */
    assert_in_range(unpaired_misses, 1, 33);
}

/* numpy.quantile, stats.binom.cdf */
static void medians_and_their_intervals(void **state)
{
    double values[COUNT_OF(base)];
    memcpy(values, base, sizeof values);
    assert_near(quantile(FIRST(11, values), 0.25), 98.5, 1e-12);
    assert_near(quantile(FIRST(11, values), 0.95), 175, 1e-9);
    assert_near(binomial_tail(3, 20), 0.0012884140014648438, 1e-15);
    struct estimate estimate = estimate_median(FIRST(11, values));
    assert_near(estimate.value, 101, 0);
    assert_near(estimate.low, 97, 0);
    assert_near(estimate.high, 140, 0);
    assert_near(estimate.coverage, 0.98828125, 1e-12);
    assert_near(estimate_median(FIRST(3, values)).coverage, 0.75, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_of_t),
        cmocka_unit_test(paired_ratios),
        cmocka_unit_test(unpaired_ratios),
        cmocka_unit_test(exact_counts_and_lone_values),
        cmocka_unit_test(intervals_keep_their_level),
        cmocka_unit_test(medians_and_their_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The error rates of a whole A/B run, early ends included, on seeded noise with a long tail. */
#include "support/testing.h"

#include "analysis/ab/ab_tests.h"
#include "benchmarks/benchmarks.h"
#include "model/common_parameters.h"
#include "platform/random.h"
#include "trial/engine_parameters.h"

enum { CASES = 8, PAIRS = 12, PAIRS_IF_SUSPECT = 3 * PAIRS, RUNS = 60 };

/* About 2% for most forks, and one in ten takes up to a third longer. */
static double noisy_time(struct random *random)
{
    double time = 1e7 * exp(0.05 * (random_fraction(random) - random_fraction(random)));
    return random_below(random, 10) == 0 ? time * (1 + random_fraction(random) / 3) : time;
}

static void add_pair(struct ab_case *ab_case, double tuned_factor, struct random *random)
{
    for (enum side side = 0; side < SIDES; side++) {
        struct bench_case *one_case = ab_case->sides[side];
        bool is_changed = side == SIDE_NEW && same_text(engine_name_of(one_case), "tuned");
        struct sample sample = {.fork = ab_case->pairs};
        sample_set(&sample, PAUSE_METRIC(PAUSE_NS),
                   noisy_time(random) * (is_changed ? tuned_factor : 1));
        APPEND(one_case->samples, sample);
    }
    ab_case->pairs++;
}

static unsigned count_failed_gates(double tuned_factor, bool is_strict)
{
    AUTO_FREE struct cases cases = {0};
    for (unsigned i = 0; i < CASES; i++) {
        struct params params = {0};
        set_param(&params, &engine_parameter, text_value(i % 2 ? "tuned" : "g1"));
        set_param(&params, &seed_parameter, number_value(i));
        APPEND(cases, case_create(&copy_benchmark, &params));
    }
    struct gate_group group = {.gate = DEFAULT_GATE, .cases = cases};
    group.gate.is_strict = is_strict;

    struct random random = {1};
    unsigned failed = 0;
    for (unsigned run = 0; run < RUNS; run++) {
        AUTO_RELEASE(ab_tests_release)
        struct ab_tests tests = plan_ab_tests(&(struct gate_groups){&group, 1, 1});
        for (unsigned round = 0; round < PAIRS_IF_SUSPECT; round++) {
            FOR_EACH (ab_case, tests.cases) {
                if (urgency_of(&tests, ab_case) >=
                    (round < PAIRS ? URGENCY_OPEN : URGENCY_SUSPECT)) {
                    add_pair(ab_case, tuned_factor, &random);
                    update_ab_tests(&tests, ab_case);
                }
            }
        }
        struct evac_error error;
        failed += gate_status(&group.gate, conclude_ab_tests(&tests, &group.gate), &error) != 0;
    }
    return failed;
}

static void equal_builds_pass_even_a_strict_gate(void **state)
{
    (void)state;
    assert_in_range(count_failed_gates(1, true), 0, RUNS / 20);
}

static void a_shift_below_the_threshold_of_a_case_fails_by_its_pool(void **state)
{
    (void)state;
    assert_in_range(count_failed_gates(1.04, false), RUNS * 3 / 4, RUNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_builds_pass_even_a_strict_gate),
        cmocka_unit_test(a_shift_below_the_threshold_of_a_case_fails_by_its_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

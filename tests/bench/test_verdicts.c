/*
 * Experiments' verdicts on made-up samples, mostly of heap-shape: one chain may gain 10%, and four
 * may be 4.4 times as fast. The intervals were worked out from Tukey and McLaughlin's formula.
 */
#include "support/testing.h"

#include "analysis/speed_up_bound.h"
#include "analysis/verdict.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/experiments/registry.h"
#include "benchmarks/registry.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "scenes/shape.h"
#include "stats/ratio.h"
#include "trial/heap_setup.h"
#include "trial/policy_run.h"

static struct result *result_for(const char *experiment)
{
    struct result *result = result_create(&(struct texts){0}, NULL);
    APPEND(result->experiments, {.name = experiment});
    return result;
}

static struct bench_case *add_case(struct result *result, const struct benchmark *benchmark,
                                   struct param first, struct param second)
{
    struct bench_case *one_case = case_create(benchmark, &(struct params){0});
    set_param(&one_case->params, first.parameter, first.value);
    if (!is_auto(second.value))
        set_param(&one_case->params, second.parameter, second.value);
    one_case->experiment = result->experiments.items[0].name;
    APPEND(result->cases, one_case);
    return one_case;
}

static struct param number(const struct parameter *parameter, double value)
{
    return (struct param){parameter, number_value(value)};
}

static struct param text(const struct parameter *parameter, const char *value)
{
    return (struct param){parameter, text_value(value)};
}

static struct sample *add_sample(struct bench_case *one_case, uint64_t fork,
                                 const struct metric *metric, double value)
{
    APPEND(one_case->samples, {.fork = fork});
    struct sample *sample = &one_case->samples.items[one_case->samples.count - 1];
    sample_set(sample, metric, value);
    return sample;
}

static void add_five_forks(struct bench_case *one_case, const struct metric *metric, double value)
{
    for (uint64_t fork = 0; fork < 5; fork++)
        add_sample(one_case, fork, metric, value);
}

struct times {
    size_t forks;
    double one_chain[9]; /* on eight workers; on one, every fork takes 100 */
    double four_chains;
};

static void add_chains(struct result *result, int chains, int workers, const struct times *times)
{
    struct bench_case *one_case =
        add_case(result, &copy_benchmark, number(&chains_parameter, chains),
                 number(&workers_parameter, workers));
    set_param(&one_case->params, &shape_parameter, text_value("list"));
    for (size_t fork = 0; fork < times->forks; fork++) {
        double ns = workers == 1 ? 100 : chains == 1 ? times->one_chain[fork] : times->four_chains;
        /* The machine drifts from round to round, and one sample in three is an outlier. */
        for (int i = 0; i < 3; i++)
            add_sample(one_case, fork, PAUSE_METRIC(PAUSE_NS), i == 1 ? 1e6 : ns * (1 << fork));
    }
}

/* One chain on one and on `workers` workers, then four chains, then a tree that takes 100 on one.
 */
static struct result *heap_shapes(struct times times, int workers, double tree_ns)
{
    struct result *result = result_for("heap-shape");
    for (int i = 0; i < 4; i++)
        add_chains(result, i < 2 ? 1 : 4, i % 2 ? workers : 1, &times);
    for (int i = 0; i < 2; i++)
        add_five_forks(add_case(result, &copy_benchmark, text(&shape_parameter, "tree"),
                                number(&workers_parameter, i ? workers : 1)),
                       PAUSE_METRIC(PAUSE_NS), i ? tree_ns : 100);
    return result;
}

static struct result *result_of(struct times times)
{
    return heap_shapes(times, 8, 20);
}

static void assert_verdict(struct result *result, const char *verdict)
{
    judge_experiments(result);
    assert_string_equal(result->experiments.items[0].verdict, verdict);
}

static void a_verdict_takes_the_whole_interval(void **state)
{
    /* The upper bounds are 1.088 and 1.111. */
    assert_verdict(result_of((struct times){5, {100, 96, 110, 99, 92}, 50}), "reproduced");
    assert_verdict(result_of((struct times){5, {100, 95, 110, 99, 92}, 50}), "inconclusive");
    /* The lower bounds are 1.131 and 1.078. */
    assert_verdict(result_of((struct times){5, {78, 70, 90, 75, 60}, 50}), "not-reproduced");
    assert_verdict(result_of((struct times){5, {80, 70, 90, 75, 60}, 50}), "inconclusive");
    /* Trimming takes out a lone outlier. */
    assert_verdict(result_of((struct times){9, {100, 50, 100, 100, 100, 100, 100, 100, 100}, 50}),
                   "reproduced");
}

static void one_failure_decides_whatever_else_is_open(void **state)
{
    assert_verdict(result_of((struct times){5, {100, 95, 110, 99, 90}, 22}), "not-reproduced");
    assert_verdict(result_of((struct times){5, {100, 95, 110, 99, 90}, 23}), "inconclusive");
}

static void too_few_forks_or_shared_cpus_decide_nothing(void **state)
{
    assert_verdict(result_of((struct times){4, {100, 100, 100, 100}, 50}), "inconclusive");
    assert_verdict(result_of((struct times){4, {100, 100, 100, 100}, 20}), "inconclusive");
    assert_verdict(result_of((struct times){0}), "inconclusive");
    struct result *result = result_of((struct times){5, {100, 100, 100, 100, 100}, 20});
    APPEND(result->cases.items[3]->warnings, "oversubscribed");
    assert_verdict(result, "inconclusive");
}

static void times_of_a_slow_build_decide_nothing(void **state)
{
    struct result *result = result_of((struct times){5, {100, 100, 100, 100, 100}, 50});
    assert_verdict(result, "reproduced");
    APPEND(result->warnings, {"slow-build", ""});
    assert_verdict(result, "inconclusive");
}

static void an_engine_that_speeds_nothing_up_does_not_show_that_shape_matters(void **state)
{
    struct times serial = {5, {100, 100, 100, 100, 100}, 100};
    assert_verdict(heap_shapes(serial, 8, 100), "not-reproduced");
    assert_verdict(heap_shapes(serial, 8, 79), "reproduced");
}

static void chains_test_nothing_without_workers_to_spare(void **state)
{
    for (int workers = 2; workers <= 5; workers++) {
        struct result *result = heap_shapes((struct times){5, {0}, 50}, workers, 50);
        result->cases.items[0]->experiment = result->cases.items[1]->experiment = NULL;
        assert_verdict(result, workers <= 4 ? "inconclusive" : "reproduced");
    }
}

/* Serial set-up of 32 states takes 100 ns. These are the times of 256. */
static struct result *set_ups(double serial_ns, double parallel_ns)
{
    struct result *result = result_for("jdk-8150629");
    double times[] = {100, serial_ns, 100, parallel_ns};
    for (int i = 0; i < 4; i++) {
        struct bench_case *one_case =
            add_case(result, &merge_pss_benchmark, number(&states_parameter, i % 2 ? 256 : 32),
                     text(&set_up_parameter, i < 2 ? "serial" : "parallel"));
        set_param(&one_case->params, &workers_parameter, number_value(2));
        add_five_forks(one_case, &set_up_ns_metric, times[i]);
    }
    return result;
}

static void serial_set_up_must_grow_and_the_workers_must_shorten_it(void **state)
{
    assert_verdict(set_ups(800, 400), "reproduced");
    assert_verdict(set_ups(800, 700), "not-reproduced");
    assert_verdict(set_ups(300, 150), "not-reproduced");
}

/* The compressed layout copies 100 bytes in 100 ns. */
static struct result *compact_copies(double bytes, double ns)
{
    struct result *result = result_for("jep-519");
    for (int compact = 0; compact <= 1; compact++) {
        struct bench_case *one_case = add_case(
            result, &copy_benchmark, text(&layout_parameter, compact ? "compact" : "compressed"),
            number(&workers_parameter, 1));
        add_five_forks(one_case, PAUSE_METRIC(PAUSE_NS), compact ? ns : 100);
        FOR_EACH (sample, one_case->samples)
            sample_set(sample, PAUSE_METRIC(COPIED_BYTES), compact ? bytes : 100);
    }
    return result;
}

static void compact_headers_must_save_both_bytes_and_time(void **state)
{
    assert_verdict(compact_copies(67, 90), "reproduced");
    assert_verdict(compact_copies(67, 100), "not-reproduced");
    assert_verdict(compact_copies(100, 90), "not-reproduced");
}

/* One card table takes 100 ns. These are the times of two, with many dirty cards and with few. */
static struct result *two_tables(double dense_ns, double sparse_ns)
{
    struct result *result = result_for("jep-522");
    double times[] = {100, dense_ns, 100, sparse_ns};
    for (int i = 0; i < 4; i++)
        add_five_forks(add_case(result, &pause_benchmark,
                                text(&card_tables_parameter, i % 2 ? "two" : "one"),
                                number(&card_density_parameter, i < 2 ? 0.5 : 0.001)),
                       PAUSE_METRIC(PAUSE_NS), times[i]);
    return result;
}

static void either_heap_can_refute_two_card_tables(void **state)
{
    assert_verdict(two_tables(90, 104), "reproduced");
    assert_verdict(two_tables(90, 106), "not-reproduced");
    assert_verdict(two_tables(106, 90), "not-reproduced");
}

/* Mixed pauses take 100 ns whole, and 80 with `optional` regions. Young ones take 500. */
static struct result *mixed_pauses(int optional, int goal_ns)
{
    struct result *result = result_for("jep-344");
    for (int whole = 0; whole <= 1; whole++) {
        struct bench_case *one_case = add_case(
            result, &policy_benchmark, text(&mixed_parameter, whole ? "whole" : "abortable"),
            number(&pause_goal_parameter, goal_ns));
        for (uint64_t fork = 0; fork < 5; fork++) {
            add_sample(one_case, fork, PAUSE_METRIC(PAUSE_NS), 500)->kind = PAUSE_YOUNG;
            struct sample *mixed =
                add_sample(one_case, fork, PAUSE_METRIC(PAUSE_NS), 80 + 20 * whole);
            mixed->kind = PAUSE_MIXED;
            sample_set(mixed, &optional_old_regions_metric, whole ? 0 : optional);
        }
    }
    return result;
}

static void optional_regions_are_judged_only_where_there_are_overruns_to_mend(void **state)
{
    assert_verdict(mixed_pauses(1, 80), "reproduced");
    assert_verdict(mixed_pauses(0, 80), "inconclusive");
    assert_verdict(mixed_pauses(1, 100), "inconclusive");
}

static void too_few_workers_in_a_sweep_do_not_count_against_a_claim(void **state)
{
    struct result *result = result_for("jdk-8253237");
    for (int workers = 2; workers <= 8; workers += 6) {
        for (int single = 0; single <= 1; single++) {
            struct bench_case *one_case =
                add_case(result, &copy_benchmark,
                         text(&array_tasks_parameter, single ? "single" : "fan-out"),
                         number(&workers_parameter, workers));
            add_five_forks(one_case, PAUSE_METRIC(PAUSE_NS), single ? 40 : 80.0 / workers);
        }
    }
    assert_verdict(result, "reproduced");
}

static void a_criterion_that_no_case_tests_leaves_the_claim_open(void **state)
{
    for (int fits = 0; fits <= 1; fits++) {
        struct result *result = result_for("prefetch-fifo");
        for (int i = 0; i < 4; i++) {
            struct bench_case *one_case =
                add_case(result, &copy_benchmark, number(&live_parameter, i < 2 ? 1 : 2),
                         text(&without_parameter, i % 2 ? "fifo" : NULL));
            add_five_forks(one_case, PAUSE_METRIC(OBJECT_COPY_NS), i == 3 ? 200 : 100);
            if (fits)
                APPEND(one_case->warnings, "fits-in-cache");
        }
        assert_verdict(result, fits ? "inconclusive" : "reproduced");
    }
}

static void assert_ratio(struct estimate ratio, double value, double low, double high)
{
    assert_near(ratio.value, value, 1e-7);
    assert_near(ratio.low, low, 1e-7);
    assert_near(ratio.high, high, 1e-7);
}

static void a_criterion_has_the_paired_ratio_over_its_divisor(void **state)
{
    struct result *result = result_of((struct times){5, {100, 80, 125, 200, 50}, 40});
    judge_experiments(result);
    const struct experiment_outcome *outcome = &result->experiments.items[0];
    assert_int_equal(outcome->measured.count, 3);
    assert_ratio(outcome->measured.items[0].ratio, 1, 0.48888737, 2.04546092);
    assert_ratio(outcome->measured.items[1].ratio, 0.625, 0.625, 0.625);
}

/* The median of these forks' ratios, 1.01010101, is not the answer. */
static void run_ab_and_reproduce_agree_on_the_ratio_of_the_same_forks(void **state)
{
    struct result *result = result_of((struct times){5, {100, 96, 110, 99, 92}, 50});
    struct bench_case *one_worker = result->cases.items[0], *many_workers = result->cases.items[1];
    const struct metric *speed_up = &(struct metric){.key = "speed_up"};

    summarise_speed_up(&result->cases, &(struct speed_up){.metric = speed_up,
                                                          .varied = {&workers_parameter},
                                                          .baseline = number_value(1)});
    struct bench_case *sides[SIDES] = {[SIDE_BASE] = many_workers, [SIDE_NEW] = one_worker};
    struct judgement judgement = judge(&(struct gate){0}, sides, PAIRED_FORKS, DESCRIPTIVE_LEVEL);
    judge_experiments(result);
    const struct criterion_outcome *criterion = &result->experiments.items[0].measured.items[0];

    struct estimate ratios[] = {case_estimate(many_workers, speed_up), judgement.ratio,
                                criterion->ratio};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        assert_ratio(ratios[i], 1.01710204, 0.95107135, 1.08771709);

    /* And on its size: the median of 100, 192, 440, 792 and 1472. */
    double sizes[] = {case_median(many_workers, PAUSE_METRIC(PAUSE_NS)),
                      judgement.medians[SIDE_BASE], criterion->under.estimate.value};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_near(sizes[i], 440, 0);
}

/* For the bound on speed-up: one sample, whose pause takes 1000 ns and its copying 800. */
static struct bench_case *add_bounded_case(struct cases *cases, unsigned workers, double serial_ns,
                                           struct young_work *work)
{
    struct params params = {1, {{&workers_parameter, number_value(workers)}}};
    struct bench_case *one_case = case_create(&copy_benchmark, &params);
    one_case->young_work = work;
    APPEND(one_case->samples, {0});
    sample_set(one_case->samples.items, PAUSE_METRIC(PAUSE_NS), 1000);
    sample_set(one_case->samples.items, PAUSE_METRIC(OBJECT_COPY_NS), 800);
    sample_set(one_case->samples.items, PAUSE_METRIC(SERIAL_NS), serial_ns);
    APPEND(*cases, one_case);
    return one_case;
}

static double bound_for(struct young_work work, double serial_ns, unsigned workers)
{
    AUTO_FREE struct cases cases = {0};
    struct bench_case *first = add_bounded_case(&cases, 1, serial_ns, &work);
    const struct bench_case *other = add_bounded_case(&cases, workers, serial_ns, NULL);
    bound_speed_ups(&cases);
    first->young_work = NULL;
    return case_median(other, &speed_up_bound_metric);
}

static void the_bound_is_amdahls_until_the_chain_is_longer(void **state)
{
    (void)state;
    assert_near(bound_for((struct young_work){0}, 0, 256), 256, 1e-9);
    assert_near(bound_for((struct young_work){0}, 100, 9), 5, 1e-9);
    struct young_work list = {100, 3200, 100, 3200}, eight_chains = {800, 25600, 100, 3200};
    assert_near(bound_for(list, 200, 256), 1, 1e-9);
    assert_near(bound_for(list, 300, 2), 1, 1e-9);    /* never a slow-down */
    assert_near(bound_for(list, 0, 256), 1.25, 1e-9); /* the 200 ns beside the copying are shared */
    assert_near(bound_for(eight_chains, 0, 4), 4, 1e-9);
    assert_near(bound_for(eight_chains, 100, 1024), 5, 1e-9);
}

static void the_chain_takes_the_lesser_of_its_two_shares(void **state)
{
    (void)state;
    assert_near(bound_for((struct young_work){100, 8000, 50, 1000}, 0, 256), 10, 1e-9);
    assert_near(bound_for((struct young_work){80, 2000, 10, 1000}, 0, 256), 10, 1e-9);
}

static void a_curve_has_the_least_of_its_serial_times(void **state)
{
    (void)state;
    static struct young_work nothing;
    AUTO_FREE struct cases cases = {0};
    add_bounded_case(&cases, 4, 300, NULL);
    const struct bench_case *first = add_bounded_case(&cases, 1, 200, &nothing);
    add_bounded_case(&cases, 2, 100, NULL);
    bound_speed_ups(&cases);
    assert_near(case_median(first, &speed_up_bound_at_256_metric), 2560.0 / 265, 1e-9);
    const struct number_map *curve = &first->speed_up_bound->by_workers;
    assert_int_equal(curve->items[0].key, 1);
    assert_int_equal(curve->items[curve->count - 1].key, 256);
    FOR_EACH (point, *curve)
        assert_near(point->value, 1 / (0.1 + 0.9 / (double)point->key), 1e-9);
}

static void there_is_no_bound_without_a_serial_time(void **state)
{
    (void)state;
    assert_true(isnan(bound_for((struct young_work){0}, NAN, 2)));
}

int main(void)
{
    register_builtins();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_takes_the_whole_interval),
        cmocka_unit_test(one_failure_decides_whatever_else_is_open),
        cmocka_unit_test(too_few_forks_or_shared_cpus_decide_nothing),
        cmocka_unit_test(times_of_a_slow_build_decide_nothing),
        cmocka_unit_test(an_engine_that_speeds_nothing_up_does_not_show_that_shape_matters),
        cmocka_unit_test(chains_test_nothing_without_workers_to_spare),
        cmocka_unit_test(serial_set_up_must_grow_and_the_workers_must_shorten_it),
        cmocka_unit_test(compact_headers_must_save_both_bytes_and_time),
        cmocka_unit_test(either_heap_can_refute_two_card_tables),
        cmocka_unit_test(optional_regions_are_judged_only_where_there_are_overruns_to_mend),
        cmocka_unit_test(too_few_workers_in_a_sweep_do_not_count_against_a_claim),
        cmocka_unit_test(a_criterion_that_no_case_tests_leaves_the_claim_open),
        cmocka_unit_test(a_criterion_has_the_paired_ratio_over_its_divisor),
        cmocka_unit_test(run_ab_and_reproduce_agree_on_the_ratio_of_the_same_forks),
        cmocka_unit_test(the_bound_is_amdahls_until_the_chain_is_longer),
        cmocka_unit_test(the_chain_takes_the_lesser_of_its_two_shares),
        cmocka_unit_test(a_curve_has_the_least_of_its_serial_times),
        cmocka_unit_test(there_is_no_bound_without_a_serial_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

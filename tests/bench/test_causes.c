/* The causes of a difference, on made-up samples in which the cause is known. */
#include "support/testing.h"

#include "analysis/causes.h"
#include "benchmarks/benchmarks.h"
#include "host/host.h"
#include "trial/counter_metrics.h"
#include "trial/engine_parameters.h"

enum { FORKS = 5 };

/* What a pause has beyond the usual: 10 ms of copying 100,000 objects on two workers. */
struct recipe {
    double copy_ms;
    double card_ms;
    double waiting_ms; /* in the evacuation, but in none of its phases */
    double cards;
    double prefetches;
    double preemptions;
    double lost_cpu_share;
    double slower_host;
    double noise; /* each time and event count is off by up to this share */
    bool small_pages;
    bool one_worker;
    bool one_cpu;
    const char *without;
    unsigned forks;
};

static unsigned short seed[3];

static double disturbed(double value, double noise)
{
    return value * (1 + noise * (2 * erand48(seed) - 1));
}

static struct sample make_sample(const struct recipe *recipe, uint64_t fork, double workers)
{
    double noise = recipe->noise, copy = disturbed(1e6 * (10 + recipe->copy_ms), noise);
    double cards = disturbed(1e6 * (1 + recipe->card_ms), noise);
    double evacuation = copy + cards + 1e6 * recipe->waiting_ms, pause = evacuation + 1e5;
    const struct measurement values[] = {
        {PAUSE_METRIC(PAUSE_NS), pause},
        {PAUSE_METRIC(EVACUATE_NS), evacuation},
        {PAUSE_METRIC(WORKER_TOTAL_NS), copy + cards},
        {PAUSE_METRIC(OBJECT_COPY_NS), copy},
        {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), cards},
        {PAUSE_METRIC(COPIED_OBJECTS), 1e5},
        {PAUSE_METRIC(COPIED_BYTES), 32e5},
        {PAUSE_METRIC(SCANNED_CARDS), 1000 + recipe->cards},
        {PAUSE_METRIC(MERGED_CARDS), 1000 + recipe->cards},
        {PAUSE_METRIC(STEALS), round(disturbed(5000, 10 * noise))},
        {metric_named("tuned.prefetched_tasks"), 20000 + recipe->prefetches},
        {&cpu_ns_metric, disturbed(pause * workers * (1 - recipe->lost_cpu_share), noise)},
        {&preemptions_metric, recipe->preemptions},
        {&reference_ns_metric, disturbed(6e4 * (1 + recipe->slower_host), noise)},
    };
    struct sample sample = {.fork = fork};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        sample_set(&sample, values[i].metric, values[i].value);
    return sample;
}

static struct bench_case *make_case(struct recipe recipe)
{
    struct bench_case *one_case = case_create(&copy_benchmark, &(struct params){0});
    set_param(&one_case->params, &engine_parameter, text_value("tuned"));
    if (recipe.without)
        set_param(&one_case->params, &without_parameter, text_value(recipe.without));
    for (int worker = 0; worker < (recipe.one_worker ? 1 : 2); worker++)
        APPEND(one_case->workers, {.cpu = recipe.one_cpu ? 0 : worker, .pinned = true});
    one_case->memory = allocate_lasting(sizeof *one_case->memory);
    *one_case->memory =
        (struct heap_pages){.heap_bytes = 100, .huge_page_bytes = recipe.small_pages ? 0 : 98};
    for (uint64_t fork = 0; fork < (recipe.forks ? recipe.forks : FORKS); fork++)
        APPEND(one_case->samples, make_sample(&recipe, fork, (double)one_case->workers.count));
    return one_case;
}

static struct causes against_usual(struct recipe recipe)
{
    struct recipe usual = {.noise = recipe.noise, .forks = recipe.forks};
    return find_causes_of_pair(make_case(usual), make_case(recipe), SEPARATE_RUNS);
}

static void check_sentence(struct recipe recipe, const char *expected)
{
    struct causes causes = against_usual(recipe);
    assert_string_equal(describe_causes(&causes), expected);
}

static void more_cards_are_named_once_with_the_phases_that_grew(void **state)
{
    (void)state;
    check_sentence((struct recipe){.cards = 9000, .card_ms = 3, .copy_ms = 1},
                   "Cause: 10000 cards scanned against 1000; 75% of the difference is card "
                   "scanning (+3.00 ms) and 25% is object copy (+1.00 ms).");
}

static void less_work_is_no_cause_of_a_longer_pause(void **state)
{
    (void)state;
    check_sentence((struct recipe){.cards = -900, .copy_ms = 3},
                   "Cause: all of the difference is object copy (+3.00 ms).");
}

static void conditions_are_named_though_no_parameter_differs(void **state)
{
    (void)state;
    check_sentence((struct recipe){.small_pages = true, .copy_ms = 2},
                   "Cause: small pages (0% of the heap in huge pages against 98%); the same work "
                   "took longer; all of the difference is object copy (+2.00 ms).");
    check_sentence((struct recipe){.one_worker = true, .copy_ms = 10},
                   "Cause: 1 worker against 2; the same work took longer; all of the difference is "
                   "object copy (+10.0 ms).");
    struct causes causes = against_usual((struct recipe){
        .one_cpu = true, .lost_cpu_share = 0.5, .preemptions = 6, .waiting_ms = 11});
    assert_string_equal(causes.conditions[CONDITION_CPUS], "the workers had 1 CPU against 2");
    assert_string_equal(causes.conditions[CONDITION_CPU_TIME],
                        "CPU time was 50% of the workers' wall time against 100%, with 6 "
                        "preemptions against 0");
    assert_int_equal(causes.phase_count, 1);
    assert_string_equal(causes.phases[0].name, "waiting for workers to start and stop");
}

static void fewer_allowed_cpus_are_named_only_if_the_workers_needed_them(void **state)
{
    (void)state;
    struct host hosts[] = {{.topology.cpus = 8, .quota_cpus = NAN},
                           {.topology.cpus = 4, .quota_cpus = NAN}};
    struct bench_case *base = make_case((struct recipe){0});
    struct bench_case *changed = make_case((struct recipe){.copy_ms = 3});
    base->host = &hosts[0];
    changed->host = &hosts[1];
    assert_null(find_causes_of_pair(base, changed, SEPARATE_RUNS).conditions[CONDITION_CPUS]);
    hosts[1].quota_cpus = 1.5;
    assert_string_equal(
        find_causes_of_pair(base, changed, SEPARATE_RUNS).conditions[CONDITION_CPUS],
        "the host allowed 1.5 CPUs against 8");
}

static void the_host_is_blamed_only_if_it_moved_with_the_time(void **state)
{
    (void)state;
    struct recipe recipe = {.copy_ms = 2, .slower_host = 0.2, .noise = 0.01};
    assert_non_null(against_usual(recipe).conditions[CONDITION_HOST_SPEED]);
    recipe.slower_host = -0.2;
    assert_null(against_usual(recipe).conditions[CONDITION_HOST_SPEED]);
}

static void a_missing_tactic_comes_with_the_engines_own_count(void **state)
{
    (void)state;
    struct causes causes = against_usual(
        (struct recipe){.without = "fifo", .prefetches = -20000, .copy_ms = 5, .noise = 0.02});
    assert_non_null(strstr(causes.conditions[CONDITION_TACTIC], "lacks fifo"));
    assert_int_equal(causes.count_count, 1);
    assert_string_equal(causes.counts[0].name, "tuned.prefetched_tasks");
    assert_true(causes.counts[0].values[SIDE_BASE] == 20000 &&
                causes.counts[0].values[SIDE_NEW] == 0);
}

/* The steals vary by 90% either way, so their medians often differ by far more than 25%. */
static void noise_is_seldom_offered(void **state)
{
    (void)state;
    unsigned counts = 0, causes_of_nothing = 0;
    for (unsigned trial = 0; trial < 200; trial++) {
        counts += against_usual((struct recipe){.copy_ms = 8, .noise = 0.09}).count_count > 0;
        struct causes causes = against_usual((struct recipe){.noise = 0.09});
        causes_of_nothing += has_causes(&causes);
    }
    assert_in_range(counts, 0, 2);
    assert_in_range(causes_of_nothing, 0, 15);
}

static void one_fork_tells_nothing(void **state)
{
    (void)state;
    check_sentence((struct recipe){.cards = 9000, .card_ms = 3, .forks = 1},
                   "Cannot tell the cause from the samples.");
}

/* Each pause doubles: a short one by its cards, and a long one by its copying. */
static void each_pair_weighs_the_same(void **state)
{
    (void)state;
    struct bench_case *base[] = {make_case((struct recipe){0}),
                                 make_case((struct recipe){.copy_ms = 99.9})};
    struct bench_case *changed[] = {make_case((struct recipe){.card_ms = 11.1}),
                                    make_case((struct recipe){.copy_ms = 99.9 + 111})};
    struct causes causes =
        find_causes(&(struct cases){base, 2, 2}, &(struct cases){changed, 2, 2}, PAIRED_FORKS);
    assert_int_equal(causes.phase_count, 2);
    assert_float_equal(causes.phases[0].share, 0.5, 1e-6);
    assert_float_equal(causes.phases[1].share, 0.5, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_cards_are_named_once_with_the_phases_that_grew),
        cmocka_unit_test(less_work_is_no_cause_of_a_longer_pause),
        cmocka_unit_test(conditions_are_named_though_no_parameter_differs),
        cmocka_unit_test(fewer_allowed_cpus_are_named_only_if_the_workers_needed_them),
        cmocka_unit_test(the_host_is_blamed_only_if_it_moved_with_the_time),
        cmocka_unit_test(a_missing_tactic_comes_with_the_engines_own_count),
        cmocka_unit_test(noise_is_seldom_offered),
        cmocka_unit_test(one_fork_tells_nothing),
        cmocka_unit_test(each_pair_weighs_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

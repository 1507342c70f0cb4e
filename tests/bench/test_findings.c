/* Findings on made-up samples, whose true ratios are known. */
#include "support/testing.h"

#include "analysis/findings/findings.h"
#include "analysis/scoring.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"
#include "model/common_parameters.h"
#include "scenes/shape.h"
#include "trial/engine_parameters.h"
#include "trial/policy_run.h"

static const char *const shapes[] = {"tree", "list", "graph"};
static const char *const engines[] = {"g1", "tuned", "copy-forward"};

/* The true time in ms. */
typedef double truth(size_t shape, size_t engine, unsigned workers);

static struct result *sweep(truth *time_ms, uint64_t forks, double noise)
{
    struct result *result = result_create(&(struct texts){0}, NULL);
    for (unsigned i = 0; i < 3 * 3 * 2; i++) {
        unsigned shape = i / 6, engine = i % 3, workers = 1 + i / 3 % 2;
        struct bench_case *one_case = case_create(&copy_benchmark, &(struct params){0});
        set_param(&one_case->params, &shape_parameter, text_value(shapes[shape]));
        set_param(&one_case->params, &workers_parameter, number_value(workers));
        set_param(&one_case->params, &engine_parameter, text_value(engines[engine]));
        for (uint64_t fork = 0; fork < forks; fork++) {
            struct sample sample = {.fork = fork};
            double ns =
                1e6 * time_ms(shape, engine, workers) * exp(noise * (drand48() - drand48()));
            sample_set(&sample, PAUSE_METRIC(PAUSE_NS), ns);
            sample_set(&sample, PAUSE_METRIC(OBJECT_COPY_NS), ns - 1e5);
            APPEND(one_case->samples, sample);
        }
        APPEND(result->cases, one_case);
    }
    return result;
}

static const char *said_of(struct result *result)
{
    const char *text = "";
    ensure_findings(result);
    FOR_EACH (finding, result->findings)
        append_text(&text, "\n", "%s", finding->text);
    return text;
}

/* g1's geometric mean is 20 ms on one worker. Only g1 scales. */
static double unequal(size_t shape, size_t engine, unsigned workers)
{
    return (10 << shape) * (double[]){1.0 / workers, 0.25, 1.5}[engine];
}

static double equal(size_t shape, size_t engine, unsigned workers)
{
    return 10 << shape;
}

static double crossing(size_t shape, size_t engine, unsigned workers)
{
    return engine == 1 ? 5 << shape : 10;
}

static void speeds_scaling_and_cause_come_in_that_order(void **state)
{
    struct result *result = sweep(unequal, 3, 0);
    said_of(result);
    assert_string_equal(result->findings.items[0].text,
                        "copy (geometric mean of 3 shapes, 1 worker): g1 takes 20.0 ms (20.0 to "
                        "20.0); tuned 5.00 ms, 4.00 times as fast (4.00 to 4.00); copy-forward "
                        "30.0 ms, 1.50 times as slow (1.50 to 1.50).");
    assert_contains(result->findings.items[1].text,
                    "from 1 to 2 workers: g1 2.00 times as fast (2.00 to 2.00); tuned, about the "
                    "same");
    assert_contains(result->findings.items[2].text, "tuned against g1");
    assert_contains(result->findings.items[2].text, "object copy");
}

static void one_fork_or_much_noise_cannot_tell(void **state)
{
    assert_contains(said_of(sweep(unequal, 1, 0)), "tuned 5.00 ms, cannot tell from one fork");
    srand48(1);
    const char *text = said_of(sweep(unequal, 2, 2));
    assert_contains(text, "cannot tell");
    assert_null(strstr(text, "times as"));
}

static void a_mean_does_not_hide_that_the_winner_changes(void **state)
{
    assert_contains(said_of(sweep(crossing, 3, 0)),
                    "at its best, on tree: 2.00 times as fast (2.00 to 2.00); at its worst, on "
                    "graph: 2.00 times as slow");
}

/* Each run makes five comparisons. At 5% each, about 90 of the runs would claim a difference. */
static void equal_cases_are_seldom_said_to_differ(void **state)
{
    srand48(1);
    int claims = 0;
    for (int run = 0; run < 400; run++)
        claims += strstr(said_of(sweep(equal, 4, 0.5)), "times as") != NULL;
    assert_in_range(claims, 0, 28);
}

/* Each pause takes 1 ns a byte. If half of the used bytes are waste, 'used' predicts half that. */
static void add_series(struct result *result, const char *workload, double used_per_copied)
{
    struct bench_case *one_case = case_create(&cost_model_benchmark, &(struct params){0});
    set_param(&one_case->params, &workload_parameter, text_value(workload));
    set_param(&one_case->params, &confidence_parameter, number_value(0));
    for (int pause = 0; pause < 40; pause++) {
        struct sample sample = {.is_pause = true};
        sample_set(&sample, PAUSE_METRIC(PAUSE_NS), 2e6);
        sample_set(&sample, PAUSE_METRIC(OBJECT_COPY_NS), 1e6);
        sample_set(&sample, PAUSE_METRIC(COPIED_BYTES), 1e6);
        sample_set(&sample, PAUSE_METRIC(USED_BYTES), 1e6 * used_per_copied);
        sample_set(&sample, PAUSE_METRIC(EAGER_RECLAIMED_BYTES), 0);
        APPEND(one_case->samples, sample);
    }
    score_case(one_case, NULL);
    APPEND(result->cases, one_case);
}

static void a_cost_model_loses_only_where_it_errs(void **state)
{
    struct result *result = result_create(&(struct texts){0}, NULL);
    add_series(result, "steady", 1);
    add_series(result, "bursty", 2);
    assert_contains(
        said_of(result),
        "used and used-guarded lose on bursty at 50% (50 to 50) against 0%; cannot tell "
        "the models apart on steady.");
}

int main(void)
{
    register_builtins();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speeds_scaling_and_cause_come_in_that_order),
        cmocka_unit_test(one_fork_or_much_noise_cannot_tell),
        cmocka_unit_test(a_mean_does_not_hide_that_the_winner_changes),
        cmocka_unit_test(equal_cases_are_seldom_said_to_differ),
        cmocka_unit_test(a_cost_model_loses_only_where_it_errs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

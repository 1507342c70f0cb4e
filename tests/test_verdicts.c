/* Verdicts on made-up samples of heap-shape: one chain may gain 10%, and four may be 4.4 times as
 * fast. */
#include "support/testing.h"

#include "analysis/judging.h"

struct times {
    size_t forks;
    double one_chain[9]; /* on two workers; on one, every fork takes 100 */
    double four_chains;
};

static void add_case(json_t *result, int chains, int workers, const struct times *times)
{
    json_t *samples = json_array();
    for (size_t fork = 0; fork < times->forks; fork++) {
        double ns = workers == 1 ? 100 : chains == 1 ? times->one_chain[fork] : times->four_chains;
        /* The machine drifts from round to round, and one sample in three is an outlier. */
        for (int i = 0; i < 3; i++)
            json_array_append_new(samples, json_pack("{si sf}", "fork", (int)fork, "pause_ns",
                                                     i == 1 ? 1e6 : ns * (double)(1 << fork)));
    }
    json_array_append_new(json_object_get(result, "cases"),
                          json_pack("{ss ss s{si si} so}", "benchmark", "copy", "experiment",
                                    "heap-shape", "params", "chains", chains, "workers", workers,
                                    "samples", samples));
}

static json_t *result_of(struct times times)
{
    json_t *result = json_pack("{s[{ss}] s[]}", "experiments", "name", "heap-shape", "cases");
    for (int i = 0; i < 4; i++)
        add_case(result, i < 2 ? 1 : 4, 1 + i % 2, &times);
    return result;
}

static json_t *entry_of(const json_t *result)
{
    return json_array_get(json_object_get(result, "experiments"), 0);
}

static void assert_verdict(json_t *result, const char *verdict)
{
    judge_experiments(result);
    assert_string_equal(get_text(entry_of(result), "verdict"), verdict);
    json_decref(result);
}

static void a_verdict_takes_the_whole_interval(void **state)
{
    assert_verdict(result_of((struct times){5, {100, 95, 110, 99, 92}, 50}), "reproduced");
    assert_verdict(result_of((struct times){5, {100, 95, 110, 99, 90}, 50}), "inconclusive");
    assert_verdict(result_of((struct times){5, {80, 70, 90, 85, 60}, 50}), "not-reproduced");
    assert_verdict(result_of((struct times){5, {80, 70, 92, 85, 60}, 50}), "inconclusive");
    /* Nine forks can spare one at each end. */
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
    assert_verdict(result_of((struct times){0}), "inconclusive");
    json_t *result = result_of((struct times){5, {100, 100, 100, 100, 100}, 20});
    json_object_set_new(json_array_get(json_object_get(result, "cases"), 3), "warnings",
                        json_pack("[s]", "oversubscribed"));
    assert_verdict(result, "inconclusive");
}

static void times_of_a_slow_build_decide_nothing(void **state)
{
    json_t *result = result_of((struct times){5, {100, 100, 100, 100, 100}, 50});
    json_object_set_new(result, "warnings", json_pack("{ss}", "slow-build", ""));
    assert_verdict(result, "inconclusive");
}

/* Five forks, each of one such sample. */
static json_t *constant_case(const char *benchmark, const char *experiment, json_t *params,
                             json_t *sample)
{
    json_t *samples = json_array();
    for (uint64_t fork = 0; fork < 5; fork++) {
        set_count(sample, "fork", fork);
        json_array_append_new(samples, json_copy(sample));
    }
    json_decref(sample);
    return json_pack("{ss ss so so}", "benchmark", benchmark, "experiment", experiment, "params",
                     params, "samples", samples);
}

static json_t *result_with(const char *experiment, json_t *cases)
{
    return json_pack("{s[{ss}] so}", "experiments", "name", experiment, "cases", cases);
}

/* Mixed pauses take 100 ns whole, and 80 with `optional` regions. */
static json_t *mixed_pauses(int optional, int goal_ns)
{
    json_t *cases = json_array();
    for (int whole = 0; whole <= 1; whole++) {
        json_t *one_case = constant_case(
            "policy", "jep-344",
            json_pack("{ss si}", "mixed", whole ? "whole" : "abortable", "pause_goal", goal_ns),
            json_pack("{ss si si}", "kind", "mixed", "pause_ns", 80 + 20 * whole,
                      "optional_old_regions", whole ? 0 : optional));
        for (int fork = 0; fork < 5; fork++)
            json_array_insert_new(
                samples_of(one_case), 2 * fork,
                json_pack("{si ss si}", "fork", fork, "kind", "young", "pause_ns", 500));
        json_array_append_new(cases, one_case);
    }
    return result_with("jep-344", cases);
}

static void optional_regions_are_judged_only_where_there_are_overruns_to_mend(void **state)
{
    assert_verdict(mixed_pauses(1, 80), "reproduced");
    assert_verdict(mixed_pauses(0, 80), "inconclusive");
    assert_verdict(mixed_pauses(1, 100), "inconclusive");
}

static void too_few_workers_in_a_sweep_do_not_count_against_a_claim(void **state)
{
    json_t *cases = json_array();
    for (int workers = 2; workers <= 8; workers += 6)
        for (int single = 0; single <= 1; single++)
            json_array_append_new(
                cases, constant_case("copy", "jdk-8253237",
                                     json_pack("{ss si}", "array_tasks",
                                               single ? "single" : "fan-out", "workers", workers),
                                     json_pack("{si}", "pause_ns", single ? 40 : 80 / workers)));
    assert_verdict(result_with("jdk-8253237", cases), "reproduced");
}

static void a_criterion_that_no_case_tests_leaves_the_claim_open(void **state)
{
    for (int fits = 0; fits <= 1; fits++) {
        json_t *cases = json_array();
        for (int i = 0; i < 4; i++) {
            json_t *one_case = constant_case(
                "copy", "prefetch-fifo",
                json_pack("{si ss*}", "live", 1 + i / 2, "without", i % 2 ? "fifo" : NULL),
                json_pack("{si}", "object_copy_ns", i == 3 ? 200 : 100));
            if (fits)
                json_object_set_new(one_case, "warnings", json_pack("[s]", "fits-in-cache"));
            json_array_append_new(cases, one_case);
        }
        assert_verdict(result_with("prefetch-fifo", cases), fits ? "inconclusive" : "reproduced");
    }
}

static void a_finding_has_the_paired_ratio(void **state)
{
    json_t *result = result_of((struct times){5, {100, 80, 125, 200, 50}, 40});
    judge_experiments(result);
    static const double expected[][3] = {{1, 0.5, 2}, {0.625, 0.625, 0.625}};
    const json_t *findings = json_object_get(entry_of(result), "measured");
    assert_int_equal(json_array_size(findings), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const json_t *ratio = json_object_get(json_array_get(findings, i), "ratio");
        assert_near(get_number(ratio, "median"), expected[i][0], 1e-9);
        assert_near(get_number(ratio, "low"), expected[i][1], 1e-9);
        assert_near(get_number(ratio, "high"), expected[i][2], 1e-9);
    }
    json_decref(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_takes_the_whole_interval),
        cmocka_unit_test(one_failure_decides_whatever_else_is_open),
        cmocka_unit_test(too_few_forks_or_shared_cpus_decide_nothing),
        cmocka_unit_test(times_of_a_slow_build_decide_nothing),
        cmocka_unit_test(optional_regions_are_judged_only_where_there_are_overruns_to_mend),
        cmocka_unit_test(too_few_workers_in_a_sweep_do_not_count_against_a_claim),
        cmocka_unit_test(a_criterion_that_no_case_tests_leaves_the_claim_open),
        cmocka_unit_test(a_finding_has_the_paired_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

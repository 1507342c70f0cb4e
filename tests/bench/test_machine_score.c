/* A machine's score: its set, and its figures from made-up samples. */
#include "support/testing.h"

#include "analysis/machines/sentences.h"
#include "analysis/speed_up_bound.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"
#include "benchmarks/score/figures.h"
#include "benchmarks/score/set.h"
#include "host/cpu_use.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "scenes/corpus.h"

#include <libgen.h>

enum { ROUNDS = 5 };

/* A changed set or corpus needs the next SCORE_VERSION, and a further line here. */
static const uint64_t fingerprints[] = {
    [1] = 0xc34818fe7c2b41b0,
};

static void the_set_and_its_corpus_are_those_of_the_version(void **state)
{
    struct evac_error error;
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    assert_succeeds(machine_load(&machine, &error), error);
    struct result *result = result_create(&(struct texts){0}, &machine);
    machine.available_bytes = GIB;
    assert_false(plan_score(result, &machine, &error));
    assert_contains(error.message, "the score needs about");
    assert_null(result->score);

    uint64_t fingerprint = 0;
    size_t programs = 0;
    FOR_EACH_VALUE (one_case, result->cases) {
        if (param_count(&one_case->params, &workers_parameter) != 1)
            continue;
        programs += one_case->benchmark == &programs_benchmark;
        fingerprint = hash_text(fingerprint, format_text("%s %d %d", case_identity(one_case, NULL),
                                                         (int)one_case->effort.samples,
                                                         (int)one_case->effort.forks));
    }
    for (size_t i = 0; i < programs; i++) {
        uint32_t checksum;
        assert_succeeds(corpus_checksum(corpus_program_at(i), &checksum, &error), error);
        fingerprint = hash_text(fingerprint, format_text("%u", (unsigned)checksum));
    }
    assert_null(corpus_program_at(programs));
    assert_int_equal(COUNT_OF(fingerprints), SCORE_VERSION + 1);
    assert_int_equal(fingerprint, fingerprints[SCORE_VERSION]);
}

static void add_program(struct result *result, unsigned workers, double rate, const double *speeds)
{
    struct params params = {1, {{&workers_parameter, number_value(workers)}}};
    struct bench_case *one_case = case_create(&programs_benchmark, &params);
    for (unsigned fork = 0; fork < ROUNDS; fork++) {
        struct sample sample = {.fork = fork};
        sample_set(&sample, PAUSE_METRIC(PAUSE_NS), 1e6);
        sample_set(&sample, PAUSE_METRIC(COPIED_BYTES), 1e6 * rate * speeds[fork]);
        APPEND(one_case->samples, sample);
    }
    set_summary(one_case, &speed_up_bound_metric, without_interval(fmin(workers, 40)));
    APPEND(result->cases, one_case);
}

/* Two programs, at 1 and 4 GB/s on one core and thrice that on all, times each round's speed. */
static struct result *scored(unsigned workers, const double *speeds, double share_of_others)
{
    struct result *result = result_create(&(struct texts){0}, NULL);
    result->score = allocate_lasting(sizeof *result->score);
    result->score->workers = workers;
    add_program(result, 1, 1, speeds);
    add_program(result, 1, 4, speeds);
    add_program(result, workers, 3, speeds);
    add_program(result, workers, 12, speeds);
    conclude_score(result, share_of_others);
    return result;
}

static const double steady[ROUNDS] = {1, 1, 1, 1, 1};

static void the_score_is_a_geometric_mean(void **state)
{
    struct result *result = scored(4, steady, 0.01);
    assert_int_equal(result->warnings.count, 0);
    add_machine_score_findings(result, &result->findings);
    assert_string_equal(result->findings.items[0].text,
                        "Score: 2.00 GB/s (1.90 to 2.10) on one core, and 6.00 GB/s (5.71 to 6.30) "
                        "on the whole machine's 4 CPUs.");
}

/* The logarithms' deviation is 0.1, and t is 2.776: exp(2.776 * 0.1 * sqrt(1.2)) is 1.3554. */
static void rounds_that_differ_widen_the_interval_and_warn(void **state)
{
    double speeds[ROUNDS] = {exp(-0.1), exp(0.1), 1, exp(0.1), exp(-0.1)};
    struct result *result = scored(4, speeds, NAN);
    assert_near(result->score->figures->one_core.high, 2 * 1.3554, 1e-3);
    assert_near(result->score->figures->whole_machine.low, 6 / 1.3554, 1e-3);
    assert_contains(or_empty(warning_text(result, "noisy")), "36% off");
}

static void a_steady_load_is_noise_too(void **state)
{
    double share = share_of_others((struct cpu_use){100, 50, 1}, (struct cpu_use){300, 210, 101});
    assert_contains(or_empty(warning_text(scored(4, steady, share), "noisy")), "took 30%");
}

static void a_machine_that_the_set_cannot_fill_is_told(void **state)
{
    assert_null(warning_text(scored(64, steady, 0), "small-set"));
    assert_contains(or_empty(warning_text(scored(256, steady, 0), "small-set")), "of 40 at most");
}

int main(int argc, char **argv)
{
    setenv("EVACBENCH_CORPUS", format_text("%s/../../share/evacbench/corpus", dirname(argv[0])), 1);
    register_builtins();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_set_and_its_corpus_are_those_of_the_version),
        cmocka_unit_test(the_score_is_a_geometric_mean),
        cmocka_unit_test(rounds_that_differ_widen_the_interval_and_warn),
        cmocka_unit_test(a_steady_load_is_noise_too),
        cmocka_unit_test(a_machine_that_the_set_cannot_fill_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A fork counts only if its exit status and its reply both say so. This program plays the trial. */
#include "support/testing.h"

#include "base/process.h"
#include "results/trial_messages.h"
#include "sweep/runner.h"
#include "trial/trial.h"

#include <signal.h>

/* The case's seed tells the trial how to behave. */
enum behaviour {
    SOUND,
    BAD_STATUS,
    WITH_ERROR,
    UNVERIFIED,
    SILENT_ON_CHECKS,
    NO_SAMPLES,
    NO_REPLY
};

static const struct column columns[] = {{PAUSE_METRIC(PAUSE_NS), "pause"}, {0}};
static const struct benchmark benchmark = {.name = "scripted", .columns = columns};

static int play_trial(void)
{
    struct trial_request request;
    trial_request_read(stdin, &request);
    uint64_t behaviour = param_count(&request.params, &seed_parameter);
    struct trial_reply reply = {.error = behaviour == WITH_ERROR ? "a slot is stale" : NULL};
    if (behaviour != SILENT_ON_CHECKS)
        reply.measured.verified = answer_of(behaviour != UNVERIFIED);
    if (behaviour != NO_SAMPLES) {
        APPEND(reply.measured.samples, {.fork = 0});
        sample_set(reply.measured.samples.items, PAUSE_METRIC(PAUSE_NS), 5);
    }
    if (behaviour != NO_REPLY)
        trial_reply_write(stdout, &reply);
    trial_reply_release(&reply);
    return behaviour == BAD_STATUS;
}

/* `cause` is NULL for a run that should pass. */
static void expect_run(enum behaviour behaviour, const char *cause)
{
    struct evac_error error;
    struct machine machine;
    assert_true(machine_load(&machine, &error));
    struct params params = {0};
    set_param(&params, &seed_parameter, number_value(behaviour));
    struct bench_case *one_case = case_create(&benchmark, &params);
    one_case->effort.forks = 1;
    struct result *result = result_create(&(struct texts){0}, &machine);
    APPEND(result->cases, one_case);

    struct run_options options = {.given = &(struct params){0}};
    assert_int_equal(run_cases(result, &options, &machine, &error),
                     cause ? EXIT_FAILED : EXIT_DONE);
    assert_int_equal(result->cases.count, cause ? 0 : 1);
    assert_int_equal(one_case->verified == ANSWER_YES, cause == NULL);
    if (cause)
        assert_non_null(strstr(error.message, cause));
    machine_release(&machine);
}

static void only_a_sound_fork_is_accepted(void **state)
{
    expect_run(SOUND, NULL);
    expect_run(BAD_STATUS, "exited with status 1");
    expect_run(WITH_ERROR, "a slot is stale");
    expect_run(UNVERIFIED, "not verified");
    expect_run(SILENT_ON_CHECKS, "not verified");
    expect_run(NO_SAMPLES, "no samples");
    expect_run(NO_REPLY, "cannot be read");
}

static void a_lost_exit_status_is_a_failure(void **state)
{
    signal(SIGCHLD, SIG_IGN);
    expect_run(SOUND, "cannot tell how");
    reset_inherited_state();
    expect_run(SOUND, NULL);
}

int main(int argc, char **argv)
{
    register_benchmarks((const struct benchmark *[]){&benchmark, NULL});
    if (argc > 1 && same_text(argv[1], TRIAL_COMMAND))
        return play_trial();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_sound_fork_is_accepted),
        cmocka_unit_test(a_lost_exit_status_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

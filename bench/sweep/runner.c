#include "sweep/runner.h"

#include "base/console.h"
#include "base/process.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "results/trial_messages.h"
#include "sweep/conditions.h"
#include "sweep/counted_trial.h"
#include "trial/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The time between checkpoints: the most work that a kill or a power cut can lose. */
#define CHECKPOINT_NS (60 * NS_PER_SECOND)

struct runner {
    struct result *result;
    const struct run_options *options;
    size_t trials_done;
    size_t trials_total;
    uint64_t checkpoint_ns;
    const char *folder; /* the running benchmark's, or NULL */
};

/*
 * A trial passes only if its exit status and its reply both say so. With a `counts_folder`, it runs
 * under Callgrind.
 */
static bool run_program_as_trial(const char *program, const char *counts_folder,
                                 const struct trial_request *request, struct trial_reply *reply,
                                 struct evac_error *error)
{
    AUTO_CLOSE FILE *input = open_scratch_file();
    AUTO_CLOSE FILE *output = open_scratch_file();
    struct child child = {
        .program = program,
        .arguments = (const char *[]){"evacbench", TRIAL_COMMAND, NULL},
        .input = input,
        .output = output,
    };
    trial_request_write(input, request); /* run_child() reports a failed write */
    bool has_succeeded = counts_folder ? run_under_callgrind(&child, counts_folder, error)
                                       : run_child(&child, error) == CHILD_SUCCEEDED;
    bool has_replied = trial_reply_read(output, reply);
    if (reply->error)
        return FAIL(error, "%s", reply->error);
    if (!has_succeeded)
        return false;
    if (!has_replied)
        return FAIL(error, "the fork's reply cannot be read");
    if (reply->measured.verified != ANSWER_YES)
        return FAIL(error, "the fork was not verified");
    if (reply->measured.samples.count == 0)
        return FAIL(error, "the fork took no samples");
    return !counts_folder || take_counts(&reply->measured, program, counts_folder, error);
}

/*
 * A trial inherits a descriptor of this program's file, and is started by that. The file's path
 * may lead to another build by now, and under Valgrind, executing /proc/self/exe starts Valgrind.
 */
static bool run_trial_process(const struct trial_request *request, struct trial_reply *reply,
                              struct evac_error *error)
{
    const char *counts_folder = NULL;
    if (has_param(&request->params, &instrument_parameter) &&
        !(counts_folder = make_scratch_folder(error)))
        return false;
    int program = open("/proc/self/exe", O_PATH);
    bool done = program < 0 ? FAIL(error, "cannot open /proc/self/exe: %s", strerror(errno))
                            : run_program_as_trial(format_text("/proc/self/fd/%d", program),
                                                   counts_folder, request, reply, error);
    if (program >= 0)
        close(program);
    remove_scratch_folder(counts_folder);
    return done;
}

const char *profile_path(const char *folder, const struct bench_case *one_case, uint64_t fork)
{
    return format_text("%s/%s-%08x-fork%ju.data", folder, one_case->benchmark->name,
                       (uint32_t)hash_text(0, case_identity(one_case, NULL)), (uintmax_t)fork);
}

static bool run_next_fork(struct runner *runner, struct bench_case *one_case,
                          struct evac_error *error)
{
    struct trial_request request = {
        .benchmark = one_case->benchmark,
        .params = one_case->params,
        .samples = one_case->effort.samples,
        .fork = forks_done(one_case),
        .given = *runner->options->given,
        .log = runner->options->log,
        .folder = runner->folder,
    };
    if (runner->options->profile_folder)
        request.profile = profile_path(runner->options->profile_folder, one_case, request.fork);
    AUTO_RELEASE(trial_reply_release) struct trial_reply reply = {0};
    if (!run_trial_process(&request, &reply, error))
        return FAIL(error, "%s\n  in the case: %s %s", error->message, one_case->benchmark->name,
                    spell_params(&one_case->params));
    result_add_fork(runner->result, one_case, &reply.result, &reply.measured);
    if (reply.log) {
        progress_end();
        fputs(reply.log, stdout);
        fflush(stdout);
    }
    return true;
}

/* The cases that have samples, summarised. */
static struct cases measured_cases(const struct result *result)
{
    struct cases measured = {0};
    FOR_EACH_VALUE (one_case, result->cases)
        if (forks_done(one_case) > 0)
            APPEND(measured, one_case);
    summarise_cases(&measured);
    return measured;
}

static void checkpoint_if_due(struct runner *runner)
{
    if (!runner->options->checkpoint || now_ns() - runner->checkpoint_ns < CHECKPOINT_NS)
        return;
    struct result so_far = *runner->result;
    so_far.complete = false;
    so_far.cases = measured_cases(runner->result);
    runner->options->checkpoint(runner->options->context, &so_far);
    free(so_far.cases.items);
    runner->checkpoint_ns = now_ns();
}

static bool run_interleaved(struct runner *runner, const struct cases *cases,
                            struct evac_error *error)
{
    uint64_t rounds = 0;
    FOR_EACH_VALUE (one_case, *cases)
        rounds = max_size(rounds, one_case->effort.forks);
    for (uint64_t fork = 0; fork < rounds; fork++) {
        FOR_EACH_VALUE (one_case, *cases) {
            if (fork >= one_case->effort.forks || fork < forks_done(one_case))
                continue;
            progress_show(runner->trials_done++, runner->trials_total, one_case->benchmark->name);
            if (memory_ran_out())
                return FAIL(error, "out of memory for more results");
            if (was_interrupted() || !run_next_fork(runner, one_case, error))
                return false;
            checkpoint_if_due(runner);
        }
    }
    return true;
}

static bool run_benchmark(struct runner *runner, const struct benchmark *benchmark,
                          struct evac_error *error)
{
    AUTO_FREE struct cases cases = cases_of(&runner->result->cases, benchmark);
    runner->folder = NULL;
    if (benchmark->needs_folder && cases.count > 0 &&
        !(runner->folder = make_scratch_folder(error)))
        return false;
    bool done = run_interleaved(runner, &cases, error);
    remove_scratch_folder(runner->folder);
    return done;
}

enum exit_status run_cases(struct result *result, const struct run_options *options,
                           const struct machine *machine, struct evac_error *error)
{
    struct runner runner = {.result = result, .options = options, .checkpoint_ns = now_ns()};
    FOR_EACH_VALUE (one_case, result->cases)
        if (one_case->effort.forks > forks_done(one_case))
            runner.trials_total += one_case->effort.forks - forks_done(one_case);
    warn_of_conditions(result, machine);
    keep_memory_reserve();

    bool done = true;
    for (size_t i = 0; done && benchmark_at(i); i++)
        done = run_benchmark(&runner, benchmark_at(i), error);
    progress_end();

    struct cases measured = measured_cases(result);
    free(result->cases.items);
    result->cases = measured;
    FOR_EACH_VALUE (one_case, result->cases)
        warn_of_outcome(result, one_case);
    result->complete = done;
    return done ? EXIT_DONE : was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
}

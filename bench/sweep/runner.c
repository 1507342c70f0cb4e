#include "sweep/runner.h"

#include "base/console.h"
#include "base/process.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "sweep/conditions.h"
#include "trial/trial.h"

#include <stdlib.h>

/* The most that a kill or a power cut can lose. */
#define CHECKPOINT_NS (60 * NS_PER_SECOND)

struct runner {
    json_t *result;
    const struct run_options *options;
    size_t trials_done;
    size_t trials_total;
    uint64_t checkpoint_ns;
    char *folder; /* the running benchmark's, or NULL */
};

static uint64_t forks_wanted(const json_t *one_case)
{
    return get_count(json_object_get(one_case, "effort"), "forks");
}

static void absorb_reply(json_t *result, json_t *one_case, json_t *reply)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(reply, "warnings"), key, value)
        warn(result, one_case, key, "%s", or_empty(json_string_value(value)));
    json_object_del(reply, "warnings");
    if (get_text(reply, "log")) {
        progress_end();
        fputs(get_text(reply, "log"), stdout);
        fflush(stdout);
        json_object_del(reply, "log");
    }

    /* Samples go last, so that the file shows a case's other members first. */
    json_t *samples = json_incref(array_member(one_case, "samples"));
    json_array_extend(samples, samples_of(reply));
    json_object_del(one_case, "samples");
    json_object_del(reply, "samples");
    json_object_set(one_case, "verified",
                    json_true()); /* a trial that fails a check has no reply */
    json_object_update(one_case, reply);
    json_object_set_new(one_case, "samples", samples);
}

static bool run_fork(struct runner *runner, json_t *one_case, uint64_t fork,
                     struct evac_error *error)
{
    json_t *request = json_copy(json_object_get(one_case, "effort"));
    json_object_set(request, "benchmark", json_object_get(one_case, "benchmark"));
    json_object_set(request, "params", params_of(one_case));
    json_object_set(request, "given", (json_t *)runner->options->given);
    set_text(request, "log", runner->options->log);
    set_count(request, "fork", fork);
    set_text(request, "folder", runner->folder);
    struct child child = {
        .program = "/proc/self/exe",
        .arguments = (const char *[]){"evacbench", TRIAL_COMMAND, NULL},
        .input = open_scratch_file(),
        .output = open_scratch_file(),
    };
    json_dumpf(request, child.input, JSON_COMPACT);
    bool done = run_child(&child, error) == CHILD_SUCCEEDED;
    json_t *reply = json_loadf(child.output, 0, NULL);
    if (done && reply) {
        absorb_reply(runner->result, one_case, reply);
    } else {
        const char *cause = get_text(reply, "error");
        char *params = spell_parameters(params_of(one_case));
        done = FAIL(error, "%s\n  in the case: %s %s", cause ? cause : error->message,
                    get_text(one_case, "benchmark"), params);
        free(params);
    }
    json_decref(reply);
    json_decref(request);
    fclose(child.input);
    fclose(child.output);
    return done;
}

/* A new array of the cases that have samples, summarised. */
static json_t *measured_cases(const json_t *result)
{
    json_t *measured = json_array(), *one_case;
    size_t i;
    json_array_foreach (json_object_get(result, "cases"), i, one_case)
        if (forks_done(one_case) > 0)
            json_array_append(measured, one_case);
    summarise_cases(measured);
    return measured;
}

static void checkpoint_if_due(struct runner *runner)
{
    if (!runner->options->checkpoint || now_ns() - runner->checkpoint_ns < CHECKPOINT_NS)
        return;
    json_t *so_far = json_copy(runner->result);
    json_object_set(so_far, "complete", json_false());
    json_object_set_new(so_far, "cases", measured_cases(runner->result));
    runner->options->checkpoint(runner->options->context, so_far);
    json_decref(so_far);
    runner->checkpoint_ns = now_ns();
}

static bool run_interleaved(struct runner *runner, json_t *cases, struct evac_error *error)
{
    bool any_left = true;
    for (uint64_t fork = 0; any_left; fork++) {
        any_left = false;
        size_t i;
        json_t *one_case;
        json_array_foreach (cases, i, one_case) {
            any_left |= fork < forks_wanted(one_case);
            if (fork >= forks_wanted(one_case) || fork < forks_done(one_case))
                continue;
            progress_show(runner->trials_done++, runner->trials_total,
                          get_text(one_case, "benchmark"));
            if (memory_ran_out())
                return FAIL(error, "out of memory for more results");
            if (was_interrupted() || !run_fork(runner, one_case, fork, error))
                return false;
            checkpoint_if_due(runner);
        }
    }
    return true;
}

enum exit_status run_cases(json_t *result, const struct run_options *options,
                           const struct machine *machine, struct evac_error *error)
{
    struct runner runner = {.result = result, .options = options, .checkpoint_ns = now_ns()};
    json_t *all = json_object_get(result, "cases"), *one_case;
    size_t i;
    json_array_foreach (all, i, one_case)
        runner.trials_total +=
            forks_wanted(one_case) - min_size(forks_done(one_case), forks_wanted(one_case));
    warn_of_conditions(result, machine);
    keep_memory_reserve();

    bool done = true;
    for (i = 0; done && benchmark_at(i); i++) {
        json_t *cases = cases_of(all, benchmark_at(i));
        if (benchmark_at(i)->needs_folder && json_array_size(cases) > 0)
            done = (runner.folder = make_scratch_folder(error)) != NULL;
        done = done && run_interleaved(&runner, cases, error);
        remove_scratch_folder(runner.folder);
        runner.folder = NULL;
        json_decref(cases);
    }
    progress_end();
    json_object_set_new(result, "cases", all = measured_cases(result));
    json_array_foreach (all, i, one_case)
        warn_of_outcome(result, one_case);
    json_object_set(result, "complete", json_boolean(done));
    return done ? EXIT_DONE : was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
}

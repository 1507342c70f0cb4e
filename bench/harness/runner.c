#include "harness/runner.h"

#include "harness/console.h"
#include "harness/process.h"
#include "harness/summary.h"
#include "harness/trial.h"

#include <stdlib.h>

/* Forks that differ by more than this share of their median make a noisy case. */
#define NOISY_SPREAD 0.25

struct runner {
    json_t *result;
    const struct run_options *options;
    size_t trials_done;
    size_t trials_total;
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
    json_object_set(request, "log", json_boolean(runner->options->logs_phases));
    set_count(request, "fork", fork);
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

static bool run_interleaved(struct runner *runner, json_t *cases, struct evac_error *error)
{
    bool any_left = true;
    for (uint64_t fork = 0; any_left; fork++) {
        any_left = false;
        size_t i;
        json_t *one_case;
        json_array_foreach (cases, i, one_case) {
            if (fork >= forks_wanted(one_case))
                continue;
            any_left = true;
            progress_show(runner->trials_done++, runner->trials_total,
                          get_text(one_case, "benchmark"));
            if (was_interrupted() || !run_fork(runner, one_case, fork, error))
                return false;
        }
    }
    return true;
}

static void warn_of_conditions(json_t *result, json_t *one_case, const struct machine *machine)
{
    double workers = get_number(params_of(one_case), "workers");
    if (!machine->topology->is_this_machine)
        warn(result, one_case, "made-up-topology",
             "the topology comes from a file or an HWLOC_ variable, not from this machine: "
             "nothing is pinned or bound");
    if (workers > machine->allowed_cpus)
        warn(result, one_case, "oversubscribed",
             "there are more workers than CPUs, so times include the scheduler's");
    if (machine->cgroup.cpus > 0 && machine->cgroup.cpus < machine->allowed_cpus)
        warn(result, one_case, "cpu-quota",
             "the cgroup has a quota of %.3g CPUs, and throttling can stretch a pause",
             machine->cgroup.cpus);
}

static void warn_of_noise(json_t *result, json_t *one_case)
{
    const struct benchmark *benchmark = benchmark_of(one_case);
    struct estimate headline = case_estimate(one_case, benchmark->metrics[0].key);
    if (!benchmark->is_series && headline.high - headline.low > NOISY_SPREAD * headline.median)
        warn(result, one_case, "noisy",
             "in some cases, marked ~ in the tables, forks differ by over %.0f%%: "
             "use more --forks or a quieter machine",
             100 * NOISY_SPREAD);
}

static void keep_measured_cases(json_t *result)
{
    json_t *measured = json_array(), *one_case;
    size_t i;
    json_array_foreach (json_object_get(result, "cases"), i, one_case) {
        if (json_array_size(samples_of(one_case)) == 0)
            continue;
        warn_of_noise(result, one_case);
        json_array_append(measured, one_case);
    }
    summarise_cases(measured);
    json_object_set_new(result, "cases", measured);
}

enum exit_status run_cases(json_t *result, const struct run_options *options,
                           const struct machine *machine, struct evac_error *error)
{
    struct runner runner = {.result = result, .options = options};
    json_t *all = json_object_get(result, "cases"), *one_case;
    size_t i;
    json_array_foreach (all, i, one_case) {
        runner.trials_total += forks_wanted(one_case);
        warn_of_conditions(result, one_case, machine);
    }

    bool done = true;
    for (i = 0; done && benchmark_at(i); i++) {
        json_t *cases = cases_of(all, benchmark_at(i));
        done = run_interleaved(&runner, cases, error);
        json_decref(cases);
    }
    progress_end();
    keep_measured_cases(result);
    json_object_set(result, "complete", json_boolean(done));
    return done ? EXIT_DONE : was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
}

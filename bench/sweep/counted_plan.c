#include "sweep/counted_plan.h"

#include "model/common_parameters.h"
#include "sweep/counted_trial.h"
#include "trial/policy_run.h"

bool check_benchmark_counts(const struct benchmark *benchmark, struct evac_error *error)
{
    if (benchmark->counted)
        return true;
    const char *others = NULL;
    for (size_t i = 0; benchmark_at(i); i++)
        if (benchmark_at(i)->counted)
            append_text(&others, ", ", "%s", benchmark_at(i)->name);
    return FAIL(
        error, "--instrument callgrind cannot count '%s', as %s. It can count %s", benchmark->name,
        benchmark->why_not_counted ? benchmark->why_not_counted : "it follows the clock", others);
}

bool check_case_counts(const struct bench_case *one_case, struct evac_error *error)
{
    if (param_count(&one_case->params, &workers_parameter) > 1)
        return FAIL(error, "--instrument callgrind needs --workers 1: Valgrind runs one thread at "
                           "a time, so more would count their waiting for each other");
    if (has_param(&one_case->params, &pause_goal_parameter))
        return FAIL(error, "--instrument callgrind cannot count with --pause-goal, which follows "
                           "the clock");
    return check_callgrind(error);
}

/* The `ab` command. */
#include "cli/gate_options.h"

#include "analysis/ab/ab_run.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/sweep_options.h"
#include "model/common_parameters.h"
#include "render/plans.h"
#include "scenes/corpus.h"

#include <sys/stat.h>

/* 50 s for one case, 10 s for each further one, and no more than ten minutes. */
static double default_budget_ns(size_t cases)
{
    return 1e9 * fmin(40 + 10 * (double)cases, 600);
}

static bool check_no_pipes(const struct cases *cases, struct evac_error *error)
{
    FOR_EACH_VALUE (one_case, *cases) {
        FOR_EACH (param, one_case->params) {
            if (!param->parameter->is_path)
                continue;
            const char *path = unescape_path(param_text(&one_case->params, param->parameter));
            struct stat status;
            if (same_text(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
                return FAIL(error, "--%s: each build reads it, so %s must be a plain file",
                            option_name(param->parameter), path);
        }
    }
    return true;
}

static bool read_ab_run(const struct arguments *arguments, size_t cases, struct ab_run *ab,
                        struct evac_error *error)
{
    double budget = default_budget_ns(cases);
    if (has_param(&arguments->given, &forks_parameter))
        return FAIL(error, "--forks: ab forks until it can decide; --budget limits that");
    if (is_standard_output(arguments->options[OPTION_OUTPUT]))
        return FAIL(error,
                    "-o -: the verdicts go to standard output; --format json is for scripts");
    if (!read_gate(arguments, &ab->gate, error) ||
        !read_quantity_option(arguments, OPTION_BUDGET, UNIT_NS, &budget, error))
        return false;
    ab->budget_ns = (uint64_t)fmin(budget, 1e16);
    for (enum side side = 0; side < SIDES; side++) {
        ab->programs[side] = arguments->operands.items[side];
        if (!check_ab_program(ab->programs[side], error))
            return false;
    }
    return true;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    struct ab_run ab = {.machine = &machine};
    struct run_files files = {0};
    struct result *result = plan_result(arguments, SIDES, &machine, error);
    if (!result || !check_no_pipes(&result->cases, error) ||
        !read_ab_run(arguments, result->cases.count, &ab, error) ||
        !open_run_files(arguments, arguments->options[OPTION_OUTPUT], result, &files, error))
        return EXIT_USAGE;
    if (arguments->options[OPTION_DRY_RUN]) {
        print_planned_cases(&result->cases, &machine);
        return EXIT_DONE;
    }

    struct gate_group all = {.gate = ab.gate, .cases = result->cases, .given = arguments->given};
    ab.groups = (struct gate_groups){&all, 1, 1};
    export_corpus();
    catch_interrupts();
    enum exit_status status = run_ab(&ab, result, error);
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");
    bool has_cases = result->cases.count > 0;
    if (files.output && has_cases && !run_files_save(&files, result, error))
        status = EXIT_FAILED;
    if (status == EXIT_DONE || has_cases)
        print_comparison(stdout, result->comparison, comparison_format_of(arguments));
    return status == EXIT_DONE ? gate_status(&ab.gate, result->comparison, error) : status;
}

const struct command ab_command = {
    .name = "ab",
    .summary = "judge one build against another, interleaving them",
    .operands = "BASE_BIN NEW_BIN [BENCHMARK]...",
    .min_operands = 2,
    .details =
        "Runs two builds of evacbench in pairs on the same cases, as 'run' would choose them,\n"
        "until each case is decided or --budget ends. -o saves both sides' samples.\n" GATE_DETAILS,
    .examples =
        "  evacbench ab old/evacbench new/evacbench copy --engine tuned --shape graph --workers 1\n"
        "  evacbench ab old/evacbench new/evacbench --budget 10min --format markdown -o ab.json\n",
    .options = OPTIONS(GATE_OPTIONS, OPTION_BUDGET, OPTION_OUTPUT, OPTION_PRESET, OPTION_SHARD,
                       OPTION_LABEL, OPTION_DRY_RUN, OPTION_OVERSUBSCRIBE),
    .takes_all_parameters = true,
    .run = run,
};

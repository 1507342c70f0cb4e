/* The `run` command. */
#include "cli/sweep_options.h"

#include "analysis/findings/findings.h"
#include "base/console.h"
#include "base/output.h"
#include "base/process.h"
#include "cli/profile_option.h"
#include "host/turns.h"
#include "model/summary.h"
#include "render/case_table.h"
#include "render/plans.h"
#include "render/table/overview.h"
#include "render/terminal.h"
#include "sweep/saving.h"
#include "trial/policy_run.h"

static bool check_log(const struct arguments *arguments, const struct cases *cases,
                      struct evac_error *error)
{
    const char *log = arguments->options[OPTION_LOG];
    if (!log)
        return true;
    bool is_phases = same_text(log, "phases");
    if (!is_phases && !same_text(log, "decisions"))
        return FAIL(error, "--log: unknown value '%s'; there are 'phases' and 'decisions'", log);
    if (is_standard_output(arguments->options[OPTION_OUTPUT]))
        return FAIL(error, "--log and -o - both want standard output");
    if (has_counted_case(cases))
        return FAIL(error, "--log prints times, and --instrument callgrind takes none");
    FOR_EACH_VALUE (one_case, *cases)
        if (has_param(&one_case->params, is_phases ? &engine_parameter : &rules_parameter))
            return true;
    return FAIL(error, "--log applies to none of these cases, as they run no %s",
                is_phases ? "pause" : "policy");
}

static void print_result(const struct arguments *arguments, const struct result *result)
{
    withdraw_unlike_speed_ups(&result->cases);
    print_findings(stdout, &result->findings);
    AUTO_FREE struct cases timed = timed_cases(&result->cases);
    bool is_suite = arguments->operands.count == 0 && timed.count > 0;
    if (is_suite && !arguments->options[OPTION_VERBOSE] && result->findings.count > 0) {
        AUTO_TABLE struct table table = overview_table(result);
        table_print(stdout, &table);
    } else {
        print_case_tables(stdout, &result->cases, table_print);
    }
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    yield_turn();
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    if (arguments->options[OPTION_QUIET])
        hold_messages();
    struct run_files files = {0};
    struct result *result = plan_result(arguments, &machine, error);
    if (!result || !check_log(arguments, &result->cases, error) ||
        (arguments->options[OPTION_PROFILE] && !prepare_profile(result, error)) ||
        !open_run_files(arguments, arguments->options[OPTION_OUTPUT], result, &files, error))
        return EXIT_USAGE;
    if (arguments->options[OPTION_DRY_RUN]) {
        print_planned_cases(&result->cases, &machine);
        return EXIT_DONE;
    }

    struct run_options options = {.given = &arguments->given,
                                  .log = arguments->options[OPTION_LOG]};
    if (arguments->options[OPTION_PROFILE]) {
        options.profile_folder = profile_folder_for(files.output);
        if (!make_directory(options.profile_folder, error))
            return EXIT_USAGE;
    }
    enum exit_status status = run_with_checkpoints(result, options, &machine, &files, error);
    if (!memory_ran_out())
        ensure_findings(result);
    status = save_run(&files, result, status, error);
    if (!is_standard_output(files.output))
        print_result(arguments, result);
    if (options.profile_folder && status == EXIT_DONE &&
        !print_profiles(is_standard_output(files.output) ? stderr : stdout, &result->cases,
                        options.profile_folder, error))
        return was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "run benchmarks, or with no name the default suite",
    .operands = "[BENCHMARK]...",
    .details =
        "Runs each benchmark's sweep, prints findings and a table, and with -o saves every "
        "sample.\n"
        "With no name it runs the default suite, at --preset quick, and keeps the table short.\n"
        "A comma list sweeps a parameter, lists multiply, and 'all' is every choice.\n"
        "'evacbench list' shows the benchmarks with their parameters and defaults.\n",
    .examples =
        "  evacbench run -o results.json\n"
        "  evacbench run --preset full --label epyc-9654 --resume -o epyc.json\n"
        "  evacbench run programs --snapshot javac,my.snapshot --workers 1,2 --jdk 17,27\n"
        "  evacbench run copy --shape tree,graph --workers 1,2,4 --live 256M\n"
        "  evacbench run copy --placement compact,scatter --memory local,interleave\n"
        "  evacbench run copy --layout wide,compressed,compact\n"
        "  evacbench run pause --jdk all --engine g1 --shape tree,hashmap -o releases.json\n"
        "  evacbench run cost-model --workload humongous --reclaim-ratio 0.5,1,2\n"
        "  evacbench run pause --old-regions 4 --optional-regions 8 --log phases > gc.log\n"
        "  evacbench run programs --snapshot javac --engine g1 --workers 1 --profile\n"
        "  evacbench run termination --workers 64 --oversubscribe --dry-run\n",
    .options = OPTIONS(OPTION_OUTPUT, OPTION_PRESET, OPTION_LABEL, OPTION_RESUME, OPTION_SHARD,
                       OPTION_VERBOSE, OPTION_QUIET, OPTION_DRY_RUN, OPTION_OVERSUBSCRIBE,
                       OPTION_LOG, OPTION_PROFILE),
    .takes_all_parameters = true,
    .run = run,
};

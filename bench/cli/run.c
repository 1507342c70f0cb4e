#include "cli/measuring.h"
#include "cli/planning.h"
#include "render/case_table.h"
#include "results/result_file.h"

static bool check_log(const struct arguments *arguments, const json_t *cases,
                      struct evac_error *error)
{
    const char *log = get_text(arguments->options, "log");
    if (!log)
        return true;
    bool is_phases = same_text(log, "phases");
    if (!is_phases && !same_text(log, "decisions"))
        return FAIL(error, "--log: unknown value '%s'; there are 'phases' and 'decisions'", log);
    if (same_text(get_text(arguments->options, "output"), "-"))
        return FAIL(error, "--log and -o - both want standard output");
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (json_object_get(params_of(json_array_get(cases, i)), is_phases ? "engine" : "rules"))
            return true;
    return FAIL(error, "--log applies to none of these cases, as they run no %s",
                is_phases ? "pause" : "policy");
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct machine machine;
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    struct run_files files = {0};
    json_t *result = plan_result(arguments, 0, &machine, error);
    enum exit_status status = EXIT_USAGE;
    if (result && check_log(arguments, cases_in(result), error) &&
        open_run_files(arguments, get_text(arguments->options, "output"), result, &files, error))
        status = EXIT_DONE;

    if (status == EXIT_DONE && get_flag(arguments->options, "dry-run")) {
        print_plan(result);
    } else if (status == EXIT_DONE) {
        status = measure_and_save(arguments, &machine, result, &files, error);
        if (!same_text(files.output, "-"))
            print_case_tables(stdout, cases_in(result), table_print);
    }
    run_files_release(&files);
    json_decref(result);
    machine_release(&machine);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "run benchmarks, or with no name the default suite",
    .operands = "[BENCHMARK]...",
    .details =
        "Runs each benchmark's sweep, prints a table, and with -o saves every sample as JSON.\n"
        "With no name it runs the default suite: all benchmarks, at --preset quick.\n"
        "A comma list sweeps a parameter, lists multiply, and 'all' is every choice.\n"
        "'evacbench list' shows the benchmarks with their parameters and defaults.\n",
    .examples = "  evacbench run -o results.json\n"
                "  evacbench run --preset full --label epyc-9654 --resume -o epyc.json\n"
                "  evacbench run copy --shape tree,graph --workers 1,2,4 --live 256M\n"
                "  evacbench run copy --placement compact,scatter --memory local,interleave\n"
                "  evacbench run cost-model --workload humongous --reclaim-ratio 0.5,1,2\n"
                "  evacbench run pause --old-regions 4 --optional-regions 8 --log phases > gc.log\n"
                "  evacbench run termination --workers 64 --oversubscribe --dry-run\n",
    .options = (const char *const[]){"output", "preset", "label", "resume", "shard", "dry-run",
                                     "oversubscribe", "log", NULL},
    .takes_all_parameters = true,
    .run = run,
};

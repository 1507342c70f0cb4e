#include "cli/arguments.h"

#include "harness/console.h"
#include "harness/process.h"
#include "harness/runner.h"
#include "harness/sweep.h"
#include "report/case_table.h"
#include "report/output.h"
#include "report/result_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void print_plan(const json_t *cases)
{
    uint64_t most = 0;
    size_t i;
    json_t *one_case;
    json_array_foreach (cases, i, one_case) {
        uint64_t bytes = benchmark_of(one_case)->memory_bytes(params_of(one_case));
        char *params = spell_parameters(params_of(one_case));
        char *effort = spell_parameters(json_object_get(one_case, "effort"));
        printf("%9s  %s %s %s\n", show_quantity((double)bytes, UNIT_BYTES).text,
               get_text(one_case, "benchmark"), params, effort);
        most = max_size(most, bytes);
        free(params);
        free(effort);
    }
    printf("%zu cases, one at a time, in about %s of memory at most\n", json_array_size(cases),
           show_quantity((double)most, UNIT_BYTES).text);
}

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* An unfinished run never replaces a file: it goes beside it, as NAME.partial.json. Free it. */
static char *path_for_unfinished(const char *path)
{
    size_t stem = strlen(path);
    if (stem > 5 && same_text(path + stem - 5, ".json"))
        stem -= 5;
    char *free_path = format_text("%s", path);
    for (int number = 1; is_regular_file(free_path); number++) {
        free(free_path);
        free_path = number == 1 ? format_text("%.*s.partial.json", (int)stem, path)
                                : format_text("%.*s.partial-%d.json", (int)stem, path, number);
    }
    return free_path;
}

static enum exit_status deliver(const json_t *result, enum exit_status status, const char *output,
                                struct evac_error *error)
{
    size_t count = json_array_size(cases_in(result));
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");

    /* The file first: the tables may be going into a pipe whose reader has left. */
    if (output && (count > 0 || (status == EXIT_INTERRUPTED && !is_regular_file(output)))) {
        char *path = status == EXIT_DONE ? format_text("%s", output) : path_for_unfinished(output);
        if (!result_save(result, path, error))
            status = EXIT_FAILED;
        else if (status == EXIT_DONE)
            fprintf(stderr, "Wrote %s\n", path);
        else
            error_format(error, "%s\n  the %zu cases measured so far are in %s", error->message,
                         count, path);
        free(path);
    }
    if (!same_text(output, "-"))
        print_case_tables(stdout, cases_in(result), table_print);
    return status;
}

static bool check_log(const struct arguments *arguments, const json_t *cases,
                      struct evac_error *error)
{
    const char *log = get_text(arguments->options, "log");
    if (!log)
        return true;
    if (!same_text(log, "phases"))
        return FAIL(error, "--log: unknown value '%s'; there is 'phases'", log);
    if (same_text(get_text(arguments->options, "output"), "-"))
        return FAIL(error, "--log and -o - both want standard output");
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (json_object_get(params_of(json_array_get(cases, i)), "engine"))
            return true;
    return FAIL(error, "--log applies to none of these cases, as they run no pause");
}

static enum exit_status run_planned(const struct arguments *arguments,
                                    const struct machine *machine, json_t *cases,
                                    struct evac_error *error)
{
    const char *output = get_text(arguments->options, "output");
    if (!check_log(arguments, cases, error) || (output && !check_writable(output, error)))
        return EXIT_USAGE;
    if (get_flag(arguments->options, "dry-run")) {
        print_plan(cases);
        return EXIT_DONE;
    }

    json_t *result = result_create(arguments->command_line, machine);
    json_object_set(result, "cases", cases);
    catch_interrupts();
    struct run_options options = {arguments->parameters,
                                  get_text(arguments->options, "log") != NULL};
    enum exit_status status = run_cases(result, &options, machine, error);
    status = deliver(result, status, output, error);
    json_decref(result);
    return status;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct machine machine;
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    struct sweep_request request = {
        .benchmarks = arguments->operands,
        .given = arguments->parameters,
        .oversubscribe = get_flag(arguments->options, "oversubscribe"),
    };
    json_t *cases = plan_sweep(&request, &machine, error);
    enum exit_status status = cases ? run_planned(arguments, &machine, cases, error) : EXIT_USAGE;
    json_decref(cases);
    machine_release(&machine);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "run benchmarks, or with no name the default suite",
    .operands = "[BENCHMARK]...",
    .details =
        "Runs each benchmark's sweep, prints a table, and with -o saves every sample as JSON.\n"
        "With no name it runs the default suite: all benchmarks, at smaller sizes.\n"
        "A comma list sweeps a parameter, lists multiply, and 'all' is every choice.\n"
        "'evacbench list' shows the benchmarks with their parameters and defaults.\n",
    .examples = "  evacbench run -o results.json\n"
                "  evacbench run copy --shape tree,graph --workers 1,2,4 --live 256M\n"
                "  evacbench run copy --placement compact,scatter --memory local,interleave\n"
                "  evacbench run cost-model --workload humongous --reclaim-ratio 0.5,1,2\n"
                "  evacbench run pause --old-regions 4 --optional-regions 8 --log phases > gc.log\n"
                "  evacbench run termination --workers 64 --oversubscribe --dry-run\n",
    .options = (const char *const[]){"output", "dry-run", "oversubscribe", "log", NULL},
    .takes_all_parameters = true,
    .run = run,
};

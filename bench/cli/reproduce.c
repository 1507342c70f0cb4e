#include "analysis/judging.h"
#include "base/output.h"
#include "benchmarks/experiments/planning.h"
#include "cli/measuring.h"
#include "cli/planning.h"
#include "render/experiments.h"
#include "render/report.h"
#include "render/table.h"
#include "results/result_file.h"
#include "sweep/shards.h"

#include <stdlib.h>

static bool plan(const struct arguments *arguments, const struct machine *machine, json_t *result,
                 struct evac_error *error)
{
    struct sweep_request request = {arguments->operands, arguments->parameters,
                                    .oversubscribe = get_flag(arguments->options, "oversubscribe")};
    if (!plan_experiments(result, &request, machine, error))
        return false;
    set_text(result, "label", get_text(arguments->options, "label"));
    take_shard(result, (struct shard){1, 1});
    judge_experiments(result);
    return true;
}

static void print_dry_run(json_t *result)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(result, "experiments"), i, entry) {
        json_object_del(entry, "reason");
        if (!get_text(entry, "needs"))
            set_text(entry, "verdict", "would run");
    }
    print_experiments(stdout, result, table_print);
    print_plan(result);
}

static enum exit_status draw(json_t *result, const char *directory, const json_t *formats,
                             struct evac_error *error)
{
    const char *label = get_text(result, "label");
    set_text(result, "source", label && *label ? label : "results.json");
    json_t *results = json_pack("[O]", result);
    enum exit_status status = write_report(results, directory, formats, error);
    json_decref(results);
    return status;
}

static enum exit_status reproduce(const struct arguments *arguments, const struct machine *machine,
                                  json_t *result, const json_t *formats, struct evac_error *error)
{
    const char *directory = get_text(arguments->options, "output");
    char *path = directory ? format_text("%s/results.json", directory) : NULL;
    struct run_files files = {0};
    enum exit_status status = EXIT_USAGE;
    if (same_text(directory, "-")) {
        error_format(error, "-o names a folder here, not standard output");
    } else if ((!directory || make_directory(directory, error)) &&
               open_run_files(arguments, path, result, &files, error)) {
        status = measure_and_save(arguments, machine, result, &files, error);
        print_experiments(stdout, result, table_print);
    }
    if (status == EXIT_DONE && directory)
        status = draw(result, directory, formats, error);
    run_files_release(&files);
    free(path);
    return status;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct machine machine;
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    json_t *formats = read_figure_formats(get_text(arguments->options, "format"), error);
    json_t *result = result_create(arguments->command_line, &machine);
    enum exit_status status =
        formats && plan(arguments, &machine, result, error) ? EXIT_DONE : EXIT_USAGE;
    if (status == EXIT_DONE && get_flag(arguments->options, "dry-run"))
        print_dry_run(result);
    else if (status == EXIT_DONE)
        status = reproduce(arguments, &machine, result, formats, error);
    json_decref(result);
    json_decref(formats);
    machine_release(&machine);
    return status;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .summary = "test published claims, or with no name all of them",
    .operands = "[EXPERIMENT]...",
    .details =
        "Runs the smallest fair comparison behind each claim, and gives a verdict: reproduced,\n"
        "not-reproduced, inconclusive or needs-other-hardware. Any of them exits 0.\n"
        "-o DIR keeps results.json and index.html, with a figure each; --format adds png and pdf.\n"
        "A parameter goes to each of its 'run' commands that takes it. --oversubscribe also\n"
        "runs what the machine is too small for. 'evacbench list' names the experiments.\n",
    .examples =
        "  evacbench reproduce -o claims\n"
        "  evacbench reproduce heap-shape --dry-run    # its thresholds and commands\n"
        "  evacbench reproduce prefetch-fifo --live 64K,1G --forks 21\n"
        "  evacbench reproduce jdk-8228609 --java /opt/jdk-11/bin/java,/opt/jdk-25/bin/java\n",
    .options = (const char *const[]){"output", "format", "label", "resume", "dry-run",
                                     "oversubscribe", NULL},
    .takes_all_parameters = true,
    .run = run,
};

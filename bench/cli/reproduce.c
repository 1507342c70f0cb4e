/* The `reproduce` command. */
#include "cli/sweep_options.h"

#include "analysis/findings/findings.h"
#include "base/output.h"
#include "benchmarks/experiments/planning.h"
#include "benchmarks/experiments/registry.h"
#include "render/experiments.h"
#include "render/plans.h"
#include "render/report.h"
#include "render/table.h"
#include "sweep/saving.h"
#include "sweep/shards.h"

/* A new result with the experiments and their planned cases, or NULL. */
static struct result *plan(const struct arguments *arguments, const struct machine *machine,
                           struct evac_error *error)
{
    struct result *result = result_create(&arguments->command_line, machine);
    result->label = arguments->options[OPTION_LABEL];
    struct sweep_request request = {
        .benchmarks = &arguments->operands,
        .given = &arguments->given,
        .oversubscribe = arguments->options[OPTION_OVERSUBSCRIBE],
    };
    if (!plan_experiments(result, &request, machine, error))
        return NULL;
    take_shard(result, (struct shard){1, 1});
    judge_experiments(result);
    return result;
}

static void print_dry_run(struct result *result, const struct machine *machine)
{
    FOR_EACH (outcome, result->experiments) {
        outcome->reason = NULL;
        if (!outcome->needs)
            outcome->verdict = "would run";
    }
    print_experiments(stdout, result, table_print);
    print_planned_cases(&result->cases, machine);
}

static bool open_directory(const struct arguments *arguments, struct result *result,
                           struct run_files *files, struct evac_error *error)
{
    const char *directory = arguments->options[OPTION_OUTPUT];
    if (is_standard_output(directory))
        return FAIL(error, "-o names a folder here, not standard output");
    if (directory && !make_directory(directory, error))
        return false;
    const char *path = directory ? format_text("%s/results.json", directory) : NULL;
    return open_run_files(arguments, path, result, files, error);
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    struct figure_formats formats;
    if (!machine_load(&machine, error) ||
        !read_figure_formats(arguments->options[OPTION_FORMAT], &formats, error))
        return EXIT_USAGE;
    struct result *result = plan(arguments, &machine, error);
    if (!result)
        return EXIT_USAGE;
    if (arguments->options[OPTION_DRY_RUN]) {
        print_dry_run(result, &machine);
        return EXIT_DONE;
    }
    struct run_files files = {0};
    if (!open_directory(arguments, result, &files, error))
        return EXIT_USAGE;

    struct run_options options = {.given = &arguments->given};
    enum exit_status status = run_with_checkpoints(result, options, &machine, &files, error);
    judge_experiments(result);
    ensure_findings(result);
    status = save_run(&files, result, status, error);
    print_experiments(stdout, result, table_print);
    if (status != EXIT_DONE || !files.output)
        return status;
    result->source = result->label && *result->label ? result->label : "results.json";
    struct results results = {.items = &result, .count = 1};
    return write_report(&results, arguments->options[OPTION_OUTPUT], formats,
                        &(struct report_extras){0}, error);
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
    .options = OPTIONS(OPTION_OUTPUT, OPTION_FORMAT, OPTION_LABEL, OPTION_RESUME, OPTION_DRY_RUN,
                       OPTION_OVERSUBSCRIBE),
    .takes_all_parameters = true,
    .run = run,
};

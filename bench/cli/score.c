/* The `score` command. */
#include "cli/sweep_options.h"

#include "analysis/machines/sentences.h"
#include "base/output.h"
#include "benchmarks/score/figures.h"
#include "benchmarks/score/set.h"
#include "host/cpu_use.h"
#include "render/plans.h"
#include "render/terminal.h"
#include "sweep/saving.h"
#include "sweep/shards.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    struct result *result = result_create(&arguments->command_line, &machine);
    result->label = arguments->options[OPTION_LABEL];
    if (!plan_score(result, &machine, error))
        return EXIT_USAGE;
    take_shard(result, (struct shard){1, 1});
    struct run_files files = {0};
    if (!open_run_files(arguments, arguments->options[OPTION_OUTPUT], result, &files, error))
        return EXIT_USAGE;
    if (arguments->options[OPTION_DRY_RUN]) {
        print_planned_cases(&result->cases, &machine);
        return EXIT_DONE;
    }

    if (result->score->restricted)
        warn(result, NULL, "restricted", "this is not the machine's full score: %s",
             result->score->restricted);
    struct cpu_use before = read_cpu_use();
    struct run_options options = {.given = &arguments->given};
    enum exit_status status = run_with_checkpoints(result, options, &machine, &files, error);
    if (status == EXIT_DONE)
        conclude_score(result, share_of_others(before, read_cpu_use()));
    add_machine_score_findings(result, &result->findings);
    status = save_run(&files, result, status, error);
    if (!is_standard_output(files.output))
        print_findings(stdout, &result->findings);
    return status;
}

const struct command score_command = {
    .name = "score",
    .summary = "rate this machine, per core and as a whole",
    .details =
        "Runs a fixed set: the corpus's pauses, tiled, under g1, with one worker and with all.\n"
        "The score is the live data that they evacuate in a second, in GB/s. It also takes the\n"
        "memory's latency and bandwidth, and the cost of an atomic. --dry-run shows the set and\n"
        "its memory. 'report' and 'compare' set scores of one version against each other.\n",
    .examples = "  evacbench score --label epyc-9654 -o epyc.json\n"
                "  evacbench report epyc.json graviton.json -o report\n",
    .options = OPTIONS(OPTION_OUTPUT, OPTION_LABEL, OPTION_RESUME, OPTION_DRY_RUN),
    .run = run,
};

/* The `replay` command. */
#include "cli/arguments.h"

#include "analysis/findings/findings.h"
#include "base/output.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/replay_files.h"
#include "cli/log_operands.h"
#include "import/logs/gc_log.h"
#include "render/case_table.h"
#include "render/stops/stop_tables.h"
#include "render/terminal.h"
#include "results/result_file.h"
#include "trial/policy_run.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const char *output = arguments->options[OPTION_OUTPUT];
    struct params params = {0};
    if (!read_single_values(arguments, replay_benchmark.defaults, NULL, &params, error) ||
        !check_output_is_no_operand(arguments, error) || (output && !check_writable(output, error)))
        return EXIT_USAGE;

    struct result *result = result_create(&arguments->command_line, NULL);
    result->label = arguments->options[OPTION_LABEL];
    struct replay_request request = {
        .paths = &arguments->operands, .params = &params, .given = &arguments->given};
    if (!read_window(arguments, &request.window, error) || !replay_files(&request, result, error))
        return EXIT_USAGE;
    ensure_findings(result);
    if (output && !result_save(result, output, error))
        return EXIT_FAILED;
    if (!is_standard_output(output)) {
        print_findings(stdout, &result->findings);
        AUTO_TABLE struct table stops = stop_table(&result->cases);
        if (stops.rows.count > 0)
            table_print(stdout, &stops);
        print_case_tables(stdout, &result->cases, table_print);
    }
    return EXIT_DONE;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "explain a real JVM's GC log, and score the cost models on it",
    .operands = "GC_LOG...",
    .min_operands = 1,
    .details =
        "Reads G1's logs (JDK 7u4 and later) and OpenJ9 Balanced's: plain, in archives, rotated,\n"
        "or - for standard input. It says how long the JVM was stopped, why, and what to try, and\n"
        "scores the cost models on the pauses. Record a log with\n"
        "  " GC_LOG_FLAGS "\n"
        "Given a result file of 'run cost-model', it scores those pauses again.\n",
    .examples =
        "  evacbench replay gc.log -o gc.json && evacbench report gc.json -o report\n"
        "  evacbench replay gc.log* --region-size 4M    # a rotated set that has lost its header\n"
        "  evacbench replay gc.log --from 14:05 --to 14:20\n"
        "  evacbench replay results.json --confidence 0\n",
    .options = OPTIONS(OPTION_OUTPUT, OPTION_LABEL, WINDOW_OPTIONS),
    .parameters = PARAMETERS(&model_parameter, &confidence_parameter, &region_size_parameter),
    .run = run,
};

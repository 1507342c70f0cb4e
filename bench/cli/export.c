/* The `export` command. */
#include "cli/arguments.h"

#include "base/console.h"
#include "base/output.h"
#include "render/export/exports.h"
#include "results/result_set.h"

static const struct format {
    const char *name;
    void (*write)(FILE *file, const struct results *results);
    bool takes_several;
    bool holds_counts;
} formats[] = {
    {"csv", export_csv, true, true},
    {"markdown", export_markdown, true, true},
    {"gbench", export_gbench, false, false},
    {"gbench-median", export_gbench_median, false, false},
};

static struct name format_name_at(size_t index)
{
    return (struct name){index < COUNT_OF(formats) ? formats[index].name : NULL, NULL};
}

/* NULL on error. */
static const struct format *read_format(const char *name, struct evac_error *error)
{
    struct choices choices = {.name_at = format_name_at};
    size_t index = choice_index(choices, name);
    if (index != SIZE_MAX)
        return &formats[index];
    if (name)
        fail_unknown(error, "--format", name, choices);
    else
        error_format(error, "export needs --format csv, markdown, gbench or gbench-median");
    return NULL;
}

static bool check_has_times(const struct format *format, const struct result *result,
                            struct evac_error *error)
{
    AUTO_FREE struct cases counted = counted_cases(&result->cases);
    if (format->holds_counts || counted.count == 0)
        return true;
    if (counted.count == result->cases.count)
        return FAIL(error,
                    "--format %s holds times, and counted cases have none; csv and markdown "
                    "hold counts",
                    format->name);
    print_warning(
        format_text("--format %s holds times, so the counted cases are left out", format->name));
    return true;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const struct format *format = read_format(arguments->options[OPTION_FORMAT], error);
    AUTO_FREE struct results results = {0};
    if (!format || !load_results(&arguments->operands, &results, NULL, error))
        return EXIT_USAGE;
    if (!format->takes_several && results.count > 1)
        return USAGE_ERROR(error, "--format %s holds one result, and these are %zu", format->name,
                           results.count);

    const char *path = arguments->options[OPTION_OUTPUT];
    struct output output;
    if (!check_has_times(format, results.items[0], error) ||
        !check_output_is_no_operand(arguments, error) ||
        !output_open(&output, path ? path : "-", error))
        return EXIT_USAGE;
    format->write(output.file, &results);
    return output_commit(&output, error) ? EXIT_DONE : EXIT_FAILED;
}

const struct command export_command = {
    .name = "export",
    .summary = "write results as CSV, Markdown or Google Benchmark JSON",
    .operands = "FILE... --format FORMAT",
    .min_operands = 1,
    .details = "Writes to standard output, or to -o. The formats:\n"
               "  csv            a row for each raw sample\n"
               "  markdown       the tables, and the host\n"
               "  gbench         a repetition for each fork, for Google Benchmark's compare.py\n"
               "  gbench-median  a row for each case, for Bencher and github-action-benchmark\n",
    .examples = "  evacbench export results.json --format csv -o samples.csv\n"
                "  evacbench export shards/ --format gbench-median\n",
    .options = OPTIONS(OPTION_FORMAT, OPTION_OUTPUT),
    .run = run,
};

#include "cli/arguments.h"

#include "base/output.h"
#include "render/case_table.h"
#include "render/experiments.h"
#include "render/export/exports.h"
#include "render/host_table.h"
#include "results/result_set.h"

static void export_markdown(FILE *file, json_t *results)
{
    json_t *cases = gather_cases(results), *hosts = host_table(results, false);
    for (size_t i = 0; i < json_array_size(results); i++)
        print_experiments(file, json_array_get(results, i), table_print_markdown);
    print_case_tables(file, cases, table_print_markdown);
    table_print_markdown(file, hosts);
    json_decref(hosts);
    json_decref(cases);
}

static const struct format {
    const char *name;
    void (*write)(FILE *file, json_t *results);
    bool takes_several;
} formats[] = {
    {"csv", export_csv, true},
    {"markdown", export_markdown, true},
    {"gbench", export_gbench, false},
    {"gbench-median", export_gbench_median, false},
};

static struct name format_names(size_t index)
{
    return (struct name){index < COUNT_OF(formats) ? formats[index].name : NULL, NULL};
}

static enum exit_status write_export(const struct arguments *arguments, const struct format *format,
                                     json_t *results, struct evac_error *error)
{
    const char *path = get_text(arguments->options, "output");
    struct output output;
    if (!format->takes_several && json_array_size(results) > 1) {
        error_format(error, "--format %s holds one result, and these are %zu", format->name,
                     json_array_size(results));
        return EXIT_USAGE;
    }
    if ((path && !check_output_is_no_operand(arguments, error)) ||
        !output_open(&output, path ? path : "-", error))
        return EXIT_USAGE;
    format->write(output.file, results);
    return output_commit(&output, error) ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const char *name = get_text(arguments->options, "format");
    size_t format = name_index(format_names, name);
    if (format == SIZE_MAX) {
        if (name)
            fail_unknown(error, "--format", name, format_names);
        else
            error_format(error, "export needs --format csv, markdown, gbench or gbench-median");
        return EXIT_USAGE;
    }
    json_t *results = load_results(arguments->operands, error);
    enum exit_status status =
        results ? write_export(arguments, &formats[format], results, error) : EXIT_USAGE;
    json_decref(results);
    return status;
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
    .options = (const char *const[]){"format", "output", NULL},
    .run = run,
};

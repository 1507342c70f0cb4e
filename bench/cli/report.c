#include "cli/arguments.h"

#include "render/report.h"
#include "results/result_set.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const char *directory = get_text(arguments->options, "output");
    if (!directory) {
        error_format(error, "report needs a folder to write to: -o DIR");
        return EXIT_USAGE;
    }
    json_t *formats = read_figure_formats(get_text(arguments->options, "format"), error);
    json_t *results = formats ? load_results(arguments->operands, error) : NULL;
    enum exit_status status =
        results ? write_report(results, directory, formats, error) : EXIT_USAGE;
    json_decref(results);
    json_decref(formats);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "draw result files as figures and one HTML page",
    .operands = "FILE... -o DIR",
    .min_operands = 1,
    .details =
        "Writes DIR/index.html, which stands alone, and each figure with its gnuplot script in\n"
        "DIR/figures. Several files are drawn side by side, and those of one host as a\n"
        "trend too. A folder stands for its files. Figures are SVG; --format adds png and pdf.\n",
    .examples = "  evacbench report results.json -o report\n"
                "  evacbench report epyc.json graviton.json -o report --format png,pdf\n",
    .options = (const char *const[]){"output", "format", NULL},
    .run = run,
};

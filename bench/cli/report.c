/* The `report` command. */
#include "cli/arguments.h"

#include "analysis/machines/matches.h"
#include "analysis/machines/sentences.h"
#include "analysis/stops/two_logs.h"
#include "analysis/trend/steps.h"
#include "base/console.h"
#include "cli/contrast_options.h"
#include "cli/gate_options.h"
#include "cli/log_operands.h"
#include "render/contrast/output.h"
#include "render/report.h"
#include "render/terminal.h"
#include "render/trend/by_commit.h"
#include "results/result_set.h"

static bool choose_trend(const struct arguments *arguments, const struct results *results,
                         struct report_extras *extras, struct evac_error *error)
{
    struct gate gate = TREND_GATE;
    gate.metric = extras->metrics.count > 0 ? extras->metrics.items[0] : NULL;
    if (!read_threshold(arguments, &gate, error))
        return false;
    extras->trend = find_trend(&gate, results);
    return true;
}

/* The one asked for; or else that of two GC logs, or across the parameter that sets the results
 * apart, if there is one. */
static bool choose_contrast(const struct arguments *arguments, const struct results *results,
                            struct report_extras *extras, struct evac_error *error)
{
    struct contrast_request request = {.gate = DEFAULT_GATE};
    request.gate.metric = extras->metrics.count > 0 ? extras->metrics.items[0] : NULL;
    if (!read_threshold(arguments, &request.gate, error) ||
        !read_contrast(arguments, &request, error))
        return false;
    if (extras->trend && !request.parameter)
        return true;
    struct result *const *sides = results->items;
    if (!request.parameter && results->count == SIDES && are_logged(&sides[SIDE_BASE]->cases) &&
        are_logged(&sides[SIDE_NEW]->cases)) {
        extras->logs =
            compare_logs((struct cases[]){sides[SIDE_BASE]->cases, sides[SIDE_NEW]->cases},
                         (const char *[]){sides[SIDE_BASE]->source, sides[SIDE_NEW]->source},
                         request.gate.threshold);
        return true;
    }
    if (!check_score_versions(results, error))
        return !request.parameter;
    extras->contrast = request.parameter ? contrast_results(&request, results, error)
                                         : contrast_sole_difference(&request.gate, results);
    return extras->contrast || !request.parameter;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const char *directory = arguments->options[OPTION_OUTPUT];
    if (!directory)
        return USAGE_ERROR(error, "report needs a folder to write to: -o DIR");
    struct figure_formats formats;
    AUTO_FREE struct results results = {0};
    AUTO_FREE struct texts skipped = {0};
    AUTO_FREE struct metrics metrics = {0};
    if (!read_figure_formats(arguments->options[OPTION_FORMAT], &formats, error) ||
        !read_figure_style(arguments->options[OPTION_STYLE], &formats, error) ||
        !load_results_and_logs(arguments, &arguments->operands, &results, &skipped, error) ||
        !choose_metrics(arguments->options[OPTION_METRIC], &results, &metrics, error))
        return EXIT_USAGE;
    struct report_extras extras = {.metrics = metrics, .skipped = skipped};
    if (!choose_trend(arguments, &results, &extras, error) ||
        !choose_contrast(arguments, &results, &extras, error))
        return EXIT_USAGE;
    /* A history is still of use with a gap in it. A study that lacks a file would mislead. */
    if (skipped.count > 0 && !extras.trend)
        return USAGE_ERROR(error, "%s", skipped.items[0]);
    FOR_EACH_VALUE (cause, skipped)
        print_warning(format_text("left out: %s", cause));
    if (extras.trend)
        print_trend_findings(stdout, extras.trend);
    if (extras.contrast) {
        AUTO_FREE struct findings findings = contrast_opening(extras.contrast);
        print_findings(stdout, &findings);
    }
    if (extras.logs)
        print_findings(stdout, &extras.logs->findings);
    AUTO_FREE struct findings machines = {0};
    if (!extras.trend)
        add_machine_comparisons(&results, &machines);
    print_findings(stdout, &machines);
    return write_report(&results, directory, formats, &extras, error);
}

const struct command report_command = {
    .name = "report",
    .summary = "draw result files as figures and one HTML page",
    .operands = "FILE... -o DIR",
    .min_operands = 1,
    .details =
        "Writes DIR/index.html, which stands alone, and each figure with its gnuplot script in\n"
        "DIR/figures. Several files are drawn side by side, and those of one host as a\n"
        "trend too. A folder stands for its files. Figures are SVG; --format adds png and pdf.\n"
        "Results or 'ab' files of three commits or more give a trend by commit: its steps are\n"
        "found by PELT, printed, and saved in DIR/trend.json. There --threshold is 2% for\n"
        "times and 0.5% for counts. Run it in a clone, so that git can order the commits.\n"
        "--style paper draws PDFs one column wide that read in grey, and writes each caption\n"
        "and table as LaTeX. DIR/index.tex shows them all.\n"
        "A FILE may be a GC log, and two logs are set side by side as by 'compare'.\n",
    .examples = "  evacbench report results.json -o report\n"
                "  evacbench report results.json -o report --metric steals,tuned.prefetched_tasks\n"
                "  evacbench report results.json -o report --contrast engine --baseline g1\n"
                "  evacbench report epyc.json graviton.json -o report --format png,pdf\n"
                "  evacbench report history/ -o report\n"
                "  evacbench report before.log after.log -o report\n",
    .options = OPTIONS(OPTION_OUTPUT, CONTRAST_OPTIONS, OPTION_THRESHOLD, OPTION_FORMAT,
                       OPTION_METRIC, OPTION_STYLE, WINDOW_OPTIONS),
    .run = run,
};

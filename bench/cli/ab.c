/* The `ab` command. */
#include "cli/gate_options.h"

#include "analysis/ab/ab_run.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "cli/config/groups.h"
#include "cli/sweep_options.h"
#include "scenes/corpus.h"

#include <sys/stat.h>

/* 50 s for one timed case, 10 s for each further one, and no more than ten minutes. */
static double default_budget_ns(const struct cases *cases)
{
    double seconds = 40;
    FOR_EACH_VALUE (one_case, *cases)
        seconds += is_counted(one_case) ? 0 : 10;
    return 1e9 * fmin(seconds, 600);
}

static bool check_no_pipes(const struct cases *cases, struct evac_error *error)
{
    FOR_EACH_VALUE (one_case, *cases) {
        FOR_EACH (param, one_case->params) {
            if (!param->parameter->is_path)
                continue;
            const char *path = unescape_path(param_text(&one_case->params, param->parameter));
            struct stat status;
            if (same_text(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
                return FAIL(error, "--%s: each build reads it, so %s must be a plain file",
                            option_name(param->parameter), path);
        }
    }
    return true;
}

/* Whether writing `output` would replace the file `other`, which may be NULL or yet to be made. */
static bool would_replace(const char *output, const char *other)
{
    if (!other || is_stream(output))
        return false;
    output = follow_links(output);
    other = follow_links(other);
    return same_text(basename(output), basename(other)) &&
           is_same_file(format_text("%s.", folder_of(output)),
                        format_text("%s.", folder_of(other)));
}

static bool check_output(const struct gate_plan *plan, enum option_id option,
                         struct evac_error *error)
{
    const struct arguments *arguments = &plan->arguments;
    const char *output = arguments->options[option];
    const char *name = option == OPTION_OUTPUT ? "-o" : "--markdown";
    if (!output)
        return true;
    if (is_standard_output(output))
        return FAIL(error, "%s -: the verdicts go to standard output; --format %s", name,
                    option == OPTION_OUTPUT ? "json is for scripts" : "markdown prints them so");
    if (option != OPTION_OUTPUT && would_replace(output, arguments->options[OPTION_OUTPUT]))
        return FAIL(error, "-o and %s both name %s", name, output);
    bool is_input = would_replace(output, plan->file.path) ||
                    would_replace(output, arguments->operands.items[SIDE_BASE]) ||
                    would_replace(output, arguments->operands.items[SIDE_NEW]) ||
                    !check_output_is_no_parameter(output, &plan->result->cases, error);
    return is_input ? FAIL(error, "%s %s would overwrite an input", name, output)
                    : check_writable(output, error);
}

static bool read_ab_run(const struct gate_plan *plan, struct ab_run *ab, struct evac_error *error)
{
    const struct arguments *arguments = &plan->arguments;
    double budget = default_budget_ns(&plan->result->cases);
    if (!read_gate(arguments, &ab->gate, error) ||
        !read_quantity_option(arguments, OPTION_BUDGET, UNIT_NS, &budget, error))
        return false;
    ab->groups = plan->groups;
    ab->budget_ns = (uint64_t)fmin(budget, 1e16);
    for (enum side side = 0; side < SIDES; side++) {
        ab->programs[side] = arguments->operands.items[side];
        if (!check_ab_program(ab->programs[side], error))
            return false;
    }
    return true;
}

static bool save_markdown(const char *path, const struct comparison *comparison,
                          struct evac_error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    print_comparison(output.file, comparison, COMPARISON_MARKDOWN);
    return output_commit(&output, error);
}

/* A run that failed or was interrupted still leaves what it measured. */
static enum exit_status write_outputs(const struct gate_plan *plan, struct run_files *files,
                                      enum exit_status status, struct evac_error *error)
{
    struct result *result = plan->result;
    struct comparison *comparison = result->comparison;
    bool has_cases = result->cases.count > 0;
    if (status != EXIT_DONE && !has_cases)
        return status;
    comparison->sides = result->sides;
    if (status != EXIT_DONE)
        APPEND(comparison->notes, "THE RUN WAS CUT SHORT, so these verdicts are incomplete.");
    FOR_EACH_VALUE (note, plan->notes)
        APPEND(comparison->notes, note);

    const char *markdown = plan->arguments.options[OPTION_MARKDOWN];
    if (files->output && has_cases && !run_files_save(files, result, error))
        status = EXIT_FAILED;
    if (markdown && !save_markdown(markdown, comparison, error))
        status = EXIT_FAILED;
    print_comparison(stdout, comparison, comparison_format_of(&plan->arguments));
    return status;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    AUTO_RELEASE(gate_plan_release) struct gate_plan plan = {0};
    struct ab_run ab = {.machine = &machine};
    struct run_files files = {0};
    if (!machine_load(&machine, error) || !plan_gate(arguments, &machine, &plan, error) ||
        !check_no_pipes(&plan.result->cases, error) || !check_output(&plan, OPTION_OUTPUT, error) ||
        !check_output(&plan, OPTION_MARKDOWN, error) || !read_ab_run(&plan, &ab, error) ||
        !open_run_files(arguments, arguments->options[OPTION_OUTPUT], plan.result, &files, error))
        return EXIT_USAGE;
    set_ab_efforts(&ab.groups);
    if (arguments->options[OPTION_DRY_RUN]) {
        print_gate_plan(&plan, &machine);
        return EXIT_DONE;
    }

    export_corpus();
    catch_interrupts();
    enum exit_status status = run_ab(&ab, plan.result, error);
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");
    status = write_outputs(&plan, &files, status, error);
    if (status != EXIT_DONE)
        return status;
    if (!check_metrics_judged(&plan, error))
        return EXIT_USAGE;
    return gate_status(&ab.gate, plan.result->comparison, error);
}

const struct command ab_command = {
    .name = "ab",
    .summary = "judge one build against another, interleaving them",
    .operands = "BASE_BIN NEW_BIN [BENCHMARK]...",
    .min_operands = 2,
    .details =
        "Runs two builds of evacbench in pairs on the same cases, as 'run' would choose them,\n"
        "until each case is decided or --budget ends. -o saves both sides' samples. Each engine's\n"
        "timed cases are also judged together, as a pool, by their geometric mean.\n"
        "In a --config file, each [SECTION] is a group of cases, with lines such as\n"
        "'benchmark = copy', 'workers = 1' and 'metric = pause_ns 5%, used_bytes 1%'.\n"
        "Lines before the first section hold for all groups, and the command line wins\n"
        "over the file.\n" GATE_DETAILS,
    .examples =
        "  evacbench ab old/evacbench new/evacbench copy --engine tuned --shape graph --workers 1\n"
        "  evacbench ab old/evacbench new/evacbench --config gate.ini --markdown ab.md -o "
        "ab.json\n",
    .options =
        OPTIONS(GATE_OPTIONS, OPTION_CONFIG, OPTION_BUDGET, OPTION_OUTPUT, OPTION_MARKDOWN,
                OPTION_PRESET, OPTION_SHARD, OPTION_LABEL, OPTION_DRY_RUN, OPTION_OVERSUBSCRIBE),
    .takes_all_parameters = true,
    .run = run,
};

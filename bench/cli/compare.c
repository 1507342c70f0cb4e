/* The `compare` command. */
#include "cli/gate_options.h"

#include "analysis/ab/saved_ab.h"
#include "analysis/machines/matches.h"
#include "analysis/machines/sentences.h"
#include "analysis/stops/two_logs.h"
#include "cli/contrast_options.h"
#include "cli/log_operands.h"
#include "render/contrast/output.h"
#include "render/stops/two_logs.h"
#include "render/terminal.h"
#include "results/result_set.h"

static void print_machines(const struct results *results)
{
    AUTO_FREE struct findings findings = {0};
    add_machine_comparisons(results, &findings);
    print_findings(stdout, &findings);
}

static enum exit_status run_contrast(const struct arguments *arguments,
                                     const struct contrast_request *request,
                                     struct evac_error *error)
{
    AUTO_FREE struct results results = {0};
    if (!load_results_and_logs(arguments, &arguments->operands, &results, NULL, error))
        return EXIT_USAGE;
    if (!check_score_versions(&results, error))
        return EXIT_USAGE;
    const struct contrast *contrast = contrast_results(request, &results, error);
    if (!contrast)
        return EXIT_USAGE;
    print_contrast(stdout, contrast, comparison_format_of(arguments));
    return contrast_status(contrast, error);
}

/* One run on each side cannot tell a change from the runs' own differences, so this is no gate. */
static enum exit_status run_on_logs(const struct arguments *arguments, const struct gate *gate,
                                    const struct result *base, const struct result *changed,
                                    struct evac_error *error)
{
    if (gate->metric)
        return USAGE_ERROR(error, "--metric does not apply to GC logs, which are compared in full");
    const char *names[SIDES] = {base->source, changed->source};
    if (!same_text(basename(base->source), basename(changed->source)))
        for (enum side side = 0; side < SIDES; side++)
            names[side] = basename(names[side]);
    const struct log_comparison *comparison =
        compare_logs((struct cases[]){base->cases, changed->cases}, names, gate->threshold);
    print_log_comparison(stdout, comparison, comparison_format_of(arguments));
    return gate->is_strict && stops_got_worse(comparison) ? EXIT_REGRESSION : EXIT_DONE;
}

/* Pairs across a parameter are shown, but the status is that of the equal cases alone. Otherwise
 * a gate whose two runs were set up differently by mistake could pass. */
static enum exit_status run_gate(const struct arguments *arguments, const struct gate *gate,
                                 struct evac_error *error)
{
    const struct texts *paths = &arguments->operands;
    struct result *base = load_result_or_log(arguments, paths->items[SIDE_BASE], error);
    struct result *changed =
        base ? load_result_or_log(arguments, paths->items[SIDE_NEW], error) : NULL;
    if (!changed)
        return EXIT_USAGE;
    if (same_text(base->source, changed->source)) {
        base->source = side_names[SIDE_BASE];
        changed->source = side_names[SIDE_NEW];
    }
    if (are_logged(&base->cases) && are_logged(&changed->cases))
        return run_on_logs(arguments, gate, base, changed, error);
    struct results both = {(struct result *[]){base, changed}, SIDES, SIDES};
    if (!check_score_versions(&both, error))
        return EXIT_USAGE;
    enum comparison_format format = comparison_format_of(arguments);
    if (format == COMPARISON_TEXT)
        print_machines(&both);

    struct comparison *comparison = compare_results(gate, base, changed);
    const struct contrast *contrast = contrast_sole_difference(gate, &both);
    if (contrast)
        print_comparison_and_contrast(stdout, comparison, contrast, format);
    else
        print_comparison(stdout, comparison, format);
    enum exit_status status = gate_status(gate, comparison, error);
    if (contrast && status == EXIT_USAGE)
        error_format(
            error, "as a gate, this fails: %s.\n  If %s is meant to differ, add --contrast %s",
            error->message, option_name(contrast->parameter), option_name(contrast->parameter));
    return status;
}

static enum exit_status run_on_saved_ab(const struct arguments *arguments, const struct gate *gate,
                                        struct evac_error *error)
{
    AUTO_FREE struct results sides = {0};
    if (!load_results_and_logs(arguments, &arguments->operands, &sides, NULL, error))
        return EXIT_USAGE;
    if (sides.count != SIDES || !sides.items[SIDE_BASE]->comparison ||
        !sides.items[SIDE_NEW]->comparison)
        return USAGE_ERROR(error, "compare needs BASE NEW, or one file and --contrast PARAM, or "
                                  "the file of one 'ab'");
    const char *const *given = arguments->options;
    struct gate_changes changes = {
        .gate = *gate,
        .sets_thresholds = given[OPTION_THRESHOLD] || given[OPTION_MIN_TIME] || gate->metric,
        .sets_pooled_threshold = given[OPTION_POOLED_THRESHOLD],
    };
    const struct comparison *comparison = judge_saved_ab(sides.items, &changes);
    print_comparison(stdout, comparison, comparison_format_of(arguments));
    return gate_status(gate, comparison, error);
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct contrast_request request;
    if (!read_gate(arguments, &request.gate, error) || !read_contrast(arguments, &request, error))
        return EXIT_USAGE;
    if (arguments->options[OPTION_POOLED_THRESHOLD] &&
        (request.parameter || arguments->operands.count > 1))
        return USAGE_ERROR(error,
                           "--pooled-threshold applies to 'ab', and to a file that it saved");
    if (request.parameter)
        return run_contrast(arguments, &request, error);
    if (arguments->operands.count < SIDES)
        return run_on_saved_ab(arguments, &request.gate, error);
    if (arguments->operands.count > SIDES)
        return USAGE_ERROR(
            error, "compare takes two results; put each side's shards in a folder, and name that");
    return run_gate(arguments, &request.gate, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "judge one result against another, or across a parameter",
    .operands = "BASE NEW | AB_FILE | FILE... --contrast PARAM",
    .min_operands = 1,
    .details =
        "BASE and NEW are result files, or folders of shards. Cases match only if all their\n"
        "parameters do. Separate runs also differ by how the machine drifted between them, so\n"
        "prefer 'ab' where both builds are at hand. AB_FILE is one that 'ab' saved: it is\n"
        "judged again, as it was then unless an option says otherwise.\n" GATE_DETAILS
        "--contrast judges each value of a parameter against the baseline, pair by pair and as a\n"
        "geometric mean. That is a question and no gate: it exits 1 only under --strict.\n"
        "So is BASE NEW with two GC logs, or two results of 'replay'.\n",
    .examples = "  evacbench compare main.json branch.json --threshold 10%\n"
                "  evacbench compare main.json branch.json --metric used_bytes --threshold 0\n"
                "  evacbench compare main.json branch.json --format markdown > comment.md\n"
                "  evacbench compare ab.json --threshold 3%\n"
                "  evacbench compare results.json --contrast engine --baseline g1\n"
                "  evacbench compare huge.json small.json --contrast pages\n"
                "  evacbench compare before.log after.log --from 60s\n",
    .options = OPTIONS(GATE_OPTIONS, CONTRAST_OPTIONS, WINDOW_OPTIONS),
    .run = run,
};

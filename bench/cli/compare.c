/* The `compare` command. */
#include "cli/gate_options.h"

#include "analysis/gate.h"
#include "analysis/machines/sentences.h"
#include "render/terminal.h"
#include "results/result_set.h"

#include <inttypes.h>

static bool check_score_versions(const struct result *base, const struct result *changed,
                                 struct evac_error *error)
{
    return !score_versions_differ(base->score, changed->score) ||
           FAIL(error,
                "scores of versions %" PRIu64 " and %" PRIu64 " cannot be compared; score both "
                "machines with one release",
                base->score->version, changed->score->version);
}

static void print_machines(struct result *base, struct result *changed)
{
    if (same_text(base->source, changed->source)) {
        base->source = side_names[SIDE_BASE];
        changed->source = side_names[SIDE_NEW];
    }
    AUTO_FREE struct findings findings = {0};
    add_machine_comparisons(&(struct results){(struct result *[]){base, changed}, SIDES, SIDES},
                            &findings);
    print_findings(stdout, &findings);
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const struct texts *paths = &arguments->operands;
    if (paths->count > SIDES)
        return USAGE_ERROR(
            error, "compare takes two results; put each side's shards in a folder, and name that");
    struct gate gate;
    if (!read_gate(arguments, &gate, error))
        return EXIT_USAGE;
    struct result *base = load_one_result(paths->items[SIDE_BASE], error);
    struct result *changed = base ? load_one_result(paths->items[SIDE_NEW], error) : NULL;
    if (!changed || !check_score_versions(base, changed, error))
        return EXIT_USAGE;
    if (comparison_format_of(arguments) == COMPARISON_TEXT)
        print_machines(base, changed);
    struct comparison *comparison = compare_results(&gate, base, changed);
    print_comparison(stdout, comparison, comparison_format_of(arguments));
    return gate_status(&gate, comparison, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "judge each case of one result against another",
    .operands = "BASE NEW",
    .min_operands = 2,
    .details =
        "BASE and NEW are result files, or folders of shards. Cases match only if all their\n"
        "parameters do. Separate runs also differ by how the machine drifted between them, so\n"
        "prefer 'ab' where both builds are at hand.\n" GATE_DETAILS,
    .examples = "  evacbench compare main.json branch.json --threshold 10%\n"
                "  evacbench compare main.json branch.json --metric used_bytes --threshold 0\n"
                "  evacbench compare main.json branch.json --format markdown > comment.md\n",
    .options = OPTIONS(GATE_OPTIONS),
    .run = run,
};

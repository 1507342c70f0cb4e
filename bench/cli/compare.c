/* The `compare` command. */
#include "cli/gate_options.h"

#include "analysis/gate.h"
#include "results/result_set.h"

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
    if (!changed)
        return EXIT_USAGE;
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

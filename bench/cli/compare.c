#include "cli/gate_options.h"

#include "render/comparison_output.h"
#include "results/result_set.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct gate gate;
    if (operand(arguments, 2)) {
        error_format(
            error, "compare takes two results; put each side's shards in a folder, and name that");
        return EXIT_USAGE;
    }
    if (!read_gate(arguments, &gate, error))
        return EXIT_USAGE;
    json_t *base = load_one_result(operand(arguments, 0), error);
    json_t *changed = base ? load_one_result(operand(arguments, 1), error) : NULL;
    enum exit_status status = EXIT_USAGE;
    if (changed) {
        struct comparison comparison = compare_results(&gate, base, changed);
        print_comparison(stdout, &comparison, get_text(arguments->options, "format"));
        status = gate_status(&comparison, error);
        comparison_release(&comparison);
    }
    json_decref(base);
    json_decref(changed);
    return status;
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
    .options = (const char *const[]){GATE_OPTIONS, NULL},
    .run = run,
};

#include "cli/sweep_options.h"

#include "sweep/shards.h"
#include "sweep/sweep.h"

static bool plan_cases(const struct arguments *arguments, size_t first,
                       const struct machine *machine, struct result *result,
                       struct evac_error *error)
{
    const char *preset = arguments->options[OPTION_PRESET];
    if (preset && choice_index(preset_choices, preset) == SIZE_MAX)
        return fail_unknown(error, "--preset", preset, preset_choices);
    AUTO_FREE struct texts benchmarks = {0};
    for (size_t i = first; i < arguments->operands.count; i++)
        APPEND(benchmarks, arguments->operands.items[i]);
    if (!preset && benchmarks.count == 0)
        preset = choice_at(preset_choices, PRESET_QUICK).name;
    struct sweep_request request = {
        .benchmarks = &benchmarks,
        .given = &arguments->given,
        .preset = preset,
        .result = result,
        .oversubscribe = arguments->options[OPTION_OVERSUBSCRIBE],
    };
    return plan_sweep(&request, machine, &result->cases, error);
}

struct result *plan_result(const struct arguments *arguments, size_t first,
                           const struct machine *machine, struct evac_error *error)
{
    struct shard shard = {1, 1};
    const char *shard_text = arguments->options[OPTION_SHARD];
    if (shard_text && !parse_shard(shard_text, &shard, error))
        return NULL;
    struct result *result = result_create(&arguments->command_line, machine);
    result->label = arguments->options[OPTION_LABEL];
    if (!plan_cases(arguments, first, machine, result, error))
        return NULL;
    take_shard(result, shard);
    return result;
}

bool open_run_files(const struct arguments *arguments, const char *output, struct result *result,
                    struct run_files *files, struct evac_error *error)
{
    bool resume = arguments->options[OPTION_RESUME];
    if (!output)
        return !resume || FAIL(error, "--resume needs the -o of the run that it continues");
    return check_output_is_no_parameter(output, &result->cases, error) &&
           run_files_open(files, output, resume, result, error);
}

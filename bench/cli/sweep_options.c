#include "cli/sweep_options.h"

#include "sweep/shards.h"

struct result *start_result(const struct arguments *arguments, const struct machine *machine)
{
    struct result *result = result_create(&arguments->command_line, machine);
    result->label = arguments->options[OPTION_LABEL];
    return result;
}

bool plan_cases(const struct arguments *arguments, struct sweep_request request,
                const struct machine *machine, struct cases *cases, struct evac_error *error)
{
    const char *preset = arguments->options[OPTION_PRESET];
    if (preset && choice_index(preset_choices, preset) == SIZE_MAX)
        return fail_unknown(error, "--preset", preset, preset_choices);
    if (!preset && request.benchmarks->count == 0)
        preset = choice_at(preset_choices, PRESET_QUICK).name;
    request.given = &arguments->given;
    request.preset = preset;
    request.oversubscribe = arguments->options[OPTION_OVERSUBSCRIBE];
    return plan_sweep(&request, machine, cases, error);
}

bool take_given_shard(const struct arguments *arguments, struct result *result,
                      struct evac_error *error)
{
    struct shard shard = {1, 1};
    const char *text = arguments->options[OPTION_SHARD];
    if (text && !parse_shard(text, &shard, error))
        return false;
    take_shard(result, shard);
    return true;
}

struct result *plan_result(const struct arguments *arguments, const struct machine *machine,
                           struct evac_error *error)
{
    struct result *result = start_result(arguments, machine);
    struct sweep_request request = {.benchmarks = &arguments->operands, .result = result};
    bool good = plan_cases(arguments, request, machine, &result->cases, error) &&
                take_given_shard(arguments, result, error);
    return good ? result : NULL;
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

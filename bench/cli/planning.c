#include "cli/planning.h"

#include "results/result_file.h"
#include "sweep/shards.h"
#include "sweep/sweep.h"

#include <stdlib.h>

static json_t *plan_cases(const struct arguments *arguments, size_t first,
                          const struct machine *machine, struct evac_error *error)
{
    const char *preset = get_text(arguments->options, "preset");
    if (preset && name_index(preset_names, preset) == SIZE_MAX) {
        fail_unknown(error, "--preset", preset, preset_names);
        return NULL;
    }
    json_t *benchmarks = json_array();
    for (size_t i = first; operand(arguments, i); i++)
        json_array_append(benchmarks, json_array_get(arguments->operands, i));
    struct sweep_request request = {
        .benchmarks = benchmarks,
        .given = arguments->parameters,
        .preset = preset || json_array_size(benchmarks) > 0 ? preset : "quick",
        .oversubscribe = get_flag(arguments->options, "oversubscribe"),
    };
    json_t *cases = plan_sweep(&request, machine, error);
    json_decref(benchmarks);
    return cases;
}

json_t *plan_result(const struct arguments *arguments, size_t first, const struct machine *machine,
                    struct evac_error *error)
{
    struct shard shard = {1, 1};
    const char *shard_text = get_text(arguments->options, "shard");
    if (shard_text && !parse_shard(shard_text, &shard, error))
        return NULL;
    json_t *cases = plan_cases(arguments, first, machine, error);
    if (!cases)
        return NULL;
    json_t *result = result_create(arguments->command_line, machine);
    json_object_set_new(result, "cases", cases);
    set_text(result, "label", get_text(arguments->options, "label"));
    take_shard(result, shard);
    return result;
}

void print_plan(const json_t *result)
{
    uint64_t most = 0;
    size_t i;
    json_t *one_case;
    json_array_foreach (cases_in(result), i, one_case) {
        uint64_t bytes = benchmark_of(one_case)->memory_bytes(params_of(one_case));
        char *params = spell_parameters(params_of(one_case));
        char *effort = spell_parameters(json_object_get(one_case, "effort"));
        printf("%9s  %s %s %s\n", show_quantity((double)bytes, UNIT_BYTES).text,
               get_text(one_case, "benchmark"), params, effort);
        most = max_size(most, bytes);
        free(params);
        free(effort);
    }
    printf("%zu cases, one at a time, in about %s of memory at most\n",
           json_array_size(cases_in(result)), show_quantity((double)most, UNIT_BYTES).text);
}

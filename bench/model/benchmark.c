#include "model/benchmark.h"

#include "benchmarks/benchmarks.h"

#include <stdlib.h>

static const struct benchmark *const benchmarks[] = {
    &copy_benchmark,     &termination_benchmark, &merge_pss_benchmark,  &cost_model_benchmark,
    &pause_benchmark,    &redirty_benchmark,     &policy_benchmark,     &copy_forward_benchmark,
    &roofline_benchmark, &jvm_benchmark,         &jvm_policy_benchmark, &replay_benchmark,
};

const struct benchmark *benchmark_at(size_t index)
{
    return index < COUNT_OF(benchmarks) ? benchmarks[index] : NULL;
}

const struct benchmark *benchmark_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (same_text(benchmarks[i]->name, name))
            return benchmarks[i];
    return NULL;
}

const struct benchmark *benchmark_of(const json_t *one_case)
{
    return benchmark_named(get_text(one_case, "benchmark"));
}

const char *setting_values(const struct setting *settings, const char *key)
{
    for (; settings && settings->key; settings++)
        if (same_text(settings->key, key))
            return settings->values;
    return NULL;
}

void drop_parameters(json_t *params, const char *const *keys)
{
    for (; *keys; keys++)
        json_object_del(params, *keys);
}

json_t *cases_of(const json_t *cases, const struct benchmark *benchmark)
{
    json_t *chosen = json_array(), *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case)
        if (benchmark_of(one_case) == benchmark)
            json_array_append(chosen, one_case);
    return chosen;
}

json_t *varying_parameters(const json_t *cases)
{
    json_t *all = json_object(), *varying = json_object(), *one_case, *value;
    const char *key;
    size_t i;
    json_array_foreach (cases, i, one_case)
        json_object_update_missing(all, params_of(one_case));
    json_object_foreach (all, key, value)
        json_array_foreach (cases, i, one_case)
            if (!json_equal(json_object_get(params_of(one_case), key), value))
                json_object_set(varying, key, json_true());
    json_decref(all);
    return varying;
}

char *case_identity(const json_t *one_case, const char *ignored)
{
    json_t *params = json_copy(params_of(one_case));
    if (ignored)
        json_object_del(params, ignored);
    json_t *identity = json_pack("[Oo]", json_object_get(one_case, "benchmark"), params);
    char *text = canonical_text(identity);
    json_decref(identity);
    return text;
}

json_t *index_cases(const json_t *cases, const char *ignored)
{
    json_t *index = json_object(), *one_case;
    size_t i;
    json_array_foreach (cases, i, one_case) {
        char *identity = case_identity(one_case, ignored);
        json_object_set(index, identity, one_case);
        free(identity);
    }
    return index;
}

json_t *find_case(const json_t *index, const json_t *like, const char *ignored)
{
    char *identity = case_identity(like, ignored);
    json_t *found = json_object_get(index, identity);
    free(identity);
    return found;
}

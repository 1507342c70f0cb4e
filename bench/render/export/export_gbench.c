#include "render/export/exports.h"

#include "model/summary.h"
#include "results/result_file.h"

#include <stdlib.h>

static json_t *context_of(const json_t *result)
{
    const json_t *host = json_object_get(result, "host"), *build = json_object_get(result, "build");
    json_t *context = json_pack(
        "{ss sO ss sI ss ss si s[]}", "date", or_empty(get_text(result, "date")), "host_name",
        json_object_get(result, "source"), "executable", "evacbench", "num_cpus",
        (json_int_t)get_count(host, "present_cpus"), "library_version",
        or_empty(get_text(build, "version")), "library_build_type",
        get_flag(build, "optimised") ? "release" : "debug", "json_schema_version", 1, "caches");
    size_t i;
    json_t *cache;
    json_array_foreach (json_object_get(host, "caches"), i, cache)
        json_array_append_new(json_object_get(context, "caches"),
                              json_pack("{ss sI sI sI}", "type",
                                        get_count(cache, "level") == 1 ? "Data" : "Unified",
                                        "level", (json_int_t)get_count(cache, "level"), "size",
                                        (json_int_t)get_count(cache, "size_bytes"), "num_sharing",
                                        (json_int_t)get_count(cache, "shared_by_cpus")));
    return context;
}

/* "copy/shape:tree/workers:2/...". Free it. */
static char *name_of(const json_t *one_case)
{
    char *name = format_text("%s", get_text(one_case, "benchmark"));
    const char *key;
    json_t *value;
    json_object_foreach (params_of(one_case), key, value) {
        char *spelled = spell_parameter(key, value);
        append_text(&name, "/", "%s:%s", key, spelled);
        free(spelled);
    }
    return name;
}

static void add_case(json_t *rows, const json_t *one_case, size_t family, bool only_median)
{
    size_t forks, cpu_forks;
    double *times = fork_medians(one_case, benchmark_of(one_case)->metrics[0].key, &forks);
    double *cpu_times = fork_medians(one_case, "cpu_ns", &cpu_forks);
    if (cpu_forks != forks) /* a log has none, and the field is required */
        memcpy(cpu_times, times, forks * sizeof *times);
    size_t samples = json_array_size(samples_of(one_case));
    if (only_median && forks > 0) {
        times[0] = quantile(times, forks, 0.5);
        cpu_times[0] = quantile(cpu_times, forks, 0.5);
        forks = 1;
    }
    char *name = name_of(one_case);
    for (size_t fork = 0; fork < forks; fork++)
        json_array_append_new(
            rows, json_pack("{ss sI si ss ss sI sI sI sI sf sf ss}", "name", name, "family_index",
                            (json_int_t)family, "per_family_instance_index", 0, "run_name", name,
                            "run_type", "iteration", "repetitions", (json_int_t)forks,
                            "repetition_index", (json_int_t)fork, "threads",
                            (json_int_t)max_size(get_count(params_of(one_case), "workers"), 1),
                            "iterations", (json_int_t)(samples / forks), "real_time", times[fork],
                            "cpu_time", cpu_times[fork], "time_unit", "ns"));
    free(name);
    free(times);
    free(cpu_times);
}

static void write_document(FILE *file, const json_t *result, bool only_median)
{
    json_t *document = json_pack("{so s[]}", "context", context_of(result), "benchmarks"),
           *one_case;
    size_t i;
    json_array_foreach (cases_in(result), i, one_case)
        if (benchmark_of(one_case))
            add_case(json_object_get(document, "benchmarks"), one_case, i, only_median);
    json_dumpf(document, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII);
    fputc('\n', file);
    json_decref(document);
}

void export_gbench(FILE *file, json_t *results)
{
    write_document(file, json_array_get(results, 0), false);
}

void export_gbench_median(FILE *file, json_t *results)
{
    write_document(file, json_array_get(results, 0), true);
}

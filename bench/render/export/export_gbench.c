/* Results as Google Benchmark's JSON. */
#include "render/export/exports.h"

#include "model/common_parameters.h"
#include "model/summary.h"
#include "results/mapping.h"
#include "trial/counter_metrics.h"

/* The format has no null: what is unknown is 0. */
static json_int_t count_of(double number)
{
    return number >= 0 && number < 0x1p63 ? (json_int_t)number : 0;
}

static json_t *caches_of(const struct host *host)
{
    json_t *caches = json_array();
    for (size_t i = 0; host && i < host->caches.count; i++) {
        const struct host_cache *cache = &host->caches.items[i];
        json_array_append_new(
            caches, json_pack("{ss sI sI sI}", "type", cache->level == 1 ? "Data" : "Unified",
                              "level", count_of(cache->level), "size", count_of(cache->size_bytes),
                              "num_sharing", count_of(cache->shared_by_cpus)));
    }
    return caches;
}

static json_t *context_of(const struct result *result)
{
    return json_pack("{ss so ss sI ss ss si so}", "date", result->date, "host_name",
                     json_text(result->source), "executable", "evacbench", "num_cpus",
                     result->host ? count_of(result->host->present_cpus) : 0, "library_version",
                     result->build->version, "library_build_type",
                     result->build->optimised ? "release" : "debug", "json_schema_version", 1,
                     "caches", caches_of(result->host));
}

/* "copy/shape:tree/workers:2/...". */
static const char *name_of(const struct bench_case *one_case)
{
    AUTO_FREE struct texts parts = {0};
    APPEND(parts, one_case->benchmark->name);
    FOR_EACH (param, one_case->params)
        APPEND(parts, format_text("%s:%s", param->parameter->key,
                                  spell_value(param->parameter, param->value)));
    return join_texts(&parts, "/");
}

static void keep_only_median(struct numbers *values)
{
    if (values->count > 0) {
        values->items[0] = quantile(values, 0.5);
        values->count = 1;
    }
}

static void add_case(json_t *rows, const struct bench_case *one_case, size_t family,
                     bool only_median)
{
    AUTO_FREE struct numbers times = fork_medians(one_case, headline_metric(one_case->benchmark));
    AUTO_FREE struct numbers cpu_times = fork_medians(one_case, &cpu_ns_metric);
    /* A log has no CPU times, and the field is required. */
    const struct numbers *cpu = cpu_times.count == times.count ? &cpu_times : &times;
    if (only_median) {
        keep_only_median(&times);
        keep_only_median(&cpu_times);
    }
    const char *name = name_of(one_case);
    size_t threads = max_size(param_count(&one_case->params, &workers_parameter), 1);
    for (size_t fork = 0; fork < times.count; fork++)
        json_array_append_new(
            rows, json_pack("{ss sI si ss ss sI sI sI sI sf sf ss}", "name", name, "family_index",
                            (json_int_t)family, "per_family_instance_index", 0, "run_name", name,
                            "run_type", "iteration", "repetitions", (json_int_t)times.count,
                            "repetition_index", (json_int_t)fork, "threads", (json_int_t)threads,
                            "iterations", (json_int_t)(one_case->samples.count / times.count),
                            "real_time", times.items[fork], "cpu_time", cpu->items[fork],
                            "time_unit", "ns"));
}

static void write_document(FILE *file, const struct result *result, bool only_median)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->cases.count; i++)
        if (is_known_benchmark(result->cases.items[i]->benchmark) &&
            !is_counted(result->cases.items[i]))
            add_case(rows, result->cases.items[i], i, only_median);
    json_auto_t *document = json_pack("{so so}", "context", context_of(result), "benchmarks", rows);
    json_dumpf(document, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII);
    fputc('\n', file);
}

void export_gbench(FILE *file, const struct results *results)
{
    write_document(file, results->items[0], false);
}

void export_gbench_median(FILE *file, const struct results *results)
{
    write_document(file, results->items[0], true);
}

#include "render/case_table.h"

#include "model/summary.h"

#include <stdlib.h>

json_t *table_set_shared_parameters(json_t *table, const json_t *cases)
{
    json_t *varying = varying_parameters(cases), *value;
    json_t *shared = json_copy(params_of(json_array_get(cases, 0)));
    const char *key;
    json_object_foreach (varying, key, value)
        json_object_del(shared, key);
    char *text = spell_parameters(shared);
    set_text(table, "subtitle", text);
    free(text);
    json_decref(shared);
    return varying;
}

json_t *table_add_case_row(json_t *table, const json_t *one_case, const json_t *varying)
{
    json_t *row = table_add_row(table), *flag;
    const char *key;
    json_object_foreach ((json_t *)varying, key, flag) {
        const json_t *value = json_object_get(params_of(one_case), key);
        char *text = spell_parameter(key, value);
        set_text(row, option_name(key).text, value ? text : "-");
        free(text);
    }
    if (get_text(one_case, "source"))
        set_text(row, "result", get_text(one_case, "source"));
    return row;
}

static bool is_noisy(const json_t *one_case)
{
    const json_t *warnings = json_object_get(one_case, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (same_text(json_string_value(json_array_get(warnings, i)), "noisy"))
            return true;
    return false;
}

static void add_interval(json_t *row, const json_t *one_case, struct estimate estimate)
{
    if (!(estimate.median > 0) || isnan(estimate.low))
        return;
    json_object_set_new(row, "interval",
                        json_sprintf("%s-%.0f%% +%.0f%%", is_noisy(one_case) ? "~ " : "",
                                     100 * (1 - estimate.low / estimate.median),
                                     100 * (estimate.high / estimate.median - 1)));
}

json_t *case_table(const struct benchmark *benchmark, const json_t *cases)
{
    char *title = format_text("%s: %s", benchmark->name, benchmark->summary);
    json_t *table = table_create(title), *one_case;
    json_t *varying = table_set_shared_parameters(table, cases);
    double coverage = NAN;
    size_t i;
    json_array_foreach (cases, i, one_case) {
        json_t *row = table_add_case_row(table, one_case, varying);
        for (const struct bench_metric *metric = benchmark->metrics; metric->key; metric++) {
            if (!metric->heading)
                continue;
            struct estimate estimate = case_estimate(one_case, metric->key);
            set_text(row, metric->heading, show_quantity(estimate.median, metric->unit).text);
            if (metric == benchmark->metrics && !benchmark->is_series) {
                add_interval(row, one_case, estimate);
                coverage = fmin(coverage, estimate.coverage);
            }
        }
        if (benchmark->add_cells)
            benchmark->add_cells(one_case, row);
    }
    if (!isnan(coverage))
        table_add_note(table,
                       "Medians over forks. An interval holds the true median with at least "
                       "%.0f%% confidence.",
                       floor(100 * coverage + 1e-6));
    const char *why = NULL;
    for (i = 0; !why && i < json_array_size(cases); i++)
        why = get_text(json_array_get(cases, i), "counters_unavailable");
    if (why && benchmark == benchmark_at(0))
        table_add_note(table, "Hardware counters are null: %s.", why);
    if (benchmark->add_findings)
        benchmark->add_findings(cases, json_object_get(table, "notes"));
    json_decref(varying);
    free(title);
    return table;
}

void print_case_tables(FILE *file, const json_t *cases, void (*print)(FILE *, const json_t *))
{
    for (size_t i = 0; benchmark_at(i); i++) {
        json_t *own = cases_of(cases, benchmark_at(i));
        if (json_array_size(own) > 0) {
            json_t *table = case_table(benchmark_at(i), own);
            print(file, table);
            json_decref(table);
        }
        json_decref(own);
    }
}

#include "render/case_table.h"

#include "model/summary.h"
#include "render/page/ratio_table.h"

struct params table_set_shared_parameters(struct table *table, const struct cases *cases)
{
    struct params varying = varying_parameters(cases), shared = {0};
    if (cases->count > 0)
        FOR_EACH (param, cases->items[0]->params)
            if (!varies(cases, param->parameter))
                set_param(&shared, param->parameter, param->value);
    table->subtitle = spell_params(&shared);
    return varying;
}

void table_add_case_row(struct table *table, const struct bench_case *one_case,
                        const struct params *varying)
{
    table_add_row(table);
    FOR_EACH (param, *varying) {
        struct value value = param_value(&one_case->params, param->parameter);
        table_set_cell(table, option_name(param->parameter),
                       is_auto(value) ? NULL : spell_value(param->parameter, value));
    }
    if (one_case->source)
        table_set_cell(table, "result", one_case->source);
}

static void add_interval(struct table *table, const struct bench_case *one_case,
                         struct estimate estimate)
{
    if (estimate.value > 0 && !isnan(estimate.low))
        table_set_cell(table, "interval",
                       format_text("%s-%.0f%% +%.0f%%",
                                   texts_contain(&one_case->warnings, "noisy") ? "~ " : "",
                                   100 * (1 - estimate.low / estimate.value),
                                   100 * (estimate.high / estimate.value - 1)));
}

static void add_counters_note(struct table *table, const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases) {
        if (one_case->counters_unavailable) {
            table_add_note(table, "Hardware counters are null: %s.",
                           one_case->counters_unavailable);
            return;
        }
    }
}

struct table case_table(const struct benchmark *benchmark, const struct cases *cases)
{
    struct table table = {.title = format_text("%s: %s", benchmark->name, benchmark->summary)};
    struct params varying = table_set_shared_parameters(&table, cases);
    double coverage = NAN;
    FOR_EACH_VALUE (one_case, *cases) {
        table_add_case_row(&table, one_case, &varying);
        for (const struct column *column = benchmark->columns; column->metric; column++) {
            if (!column->heading)
                continue;
            struct estimate estimate = case_estimate(one_case, column->metric);
            table_set_cell(&table, column->heading,
                           show_quantity(estimate.value, metric_unit(column->metric)));
            if (column == benchmark->columns && !benchmark->is_series) {
                add_interval(&table, one_case, estimate);
                coverage = fmin(coverage, estimate.coverage);
            }
        }
        if (benchmark->add_cells)
            benchmark->add_cells(one_case, &table);
    }
    if (!isnan(coverage))
        table_add_note(&table,
                       "Medians over forks. An interval holds the true median with at least "
                       "%.0f%% confidence.",
                       floor(100 * coverage + 1e-6));
    add_ratio_notes(&table, benchmark, cases);
    if (benchmark == benchmark_at(0)) /* once in a suite is enough */
        add_counters_note(&table, cases);
    if (benchmark->add_findings)
        benchmark->add_findings(cases, &table.notes);
    return table;
}

struct table count_table(const struct benchmark *benchmark, const struct cases *cases)
{
    struct table table = {.title =
                              format_text("%s, counted: %s", benchmark->name, benchmark->summary)};
    struct params varying = table_set_shared_parameters(&table, cases);
    FOR_EACH_VALUE (one_case, *cases) {
        table_add_case_row(&table, one_case, &varying);
        for (const struct column *column = counted_columns; column->metric; column++) {
            double count = case_median(one_case, column->metric);
            if (isfinite(count))
                table_set_cell(&table, column->heading,
                               show_quantity(count, metric_unit(column->metric)));
        }
    }
    return table;
}

void print_case_tables(FILE *file, const struct cases *cases, table_printer *print)
{
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = cases_of(cases, benchmark_at(i));
        AUTO_FREE struct cases timed = timed_cases(&own);
        AUTO_FREE struct cases counted = counted_cases(&own);
        if (timed.count > 0) {
            AUTO_TABLE struct table table = case_table(benchmark_at(i), &timed);
            print(file, &table);
        }
        if (counted.count > 0) {
            AUTO_TABLE struct table table = count_table(benchmark_at(i), &counted);
            print(file, &table);
        }
    }
}

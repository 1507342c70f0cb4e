#include "render/trend/by_run.h"

#include "model/summary.h"
#include "render/table.h"
#include "trial/engine_parameters.h"

/* Only the hardware must match: a trend should show what a new kernel or governor changed. */
static bool is_trend(const struct results *results)
{
    FOR_EACH_VALUE (result, *results)
        if (!result->host || !same_hardware(results->items[0]->host, result->host) ||
            result->comparison || score_versions_differ(results->items[0]->score, result->score))
            return false;
    return results->count >= 2;
}

struct results trend_runs(const struct results *results)
{
    struct results runs = {0};
    if (!is_trend(results))
        return runs;
    /* An insertion sort, so that runs of one date keep their order. */
    FOR_EACH_VALUE (result, *results) {
        size_t place = runs.count;
        APPEND(runs, result);
        for (; place > 0 && strcmp(runs.items[place - 1]->date, result->date) > 0; place--)
            runs.items[place] = runs.items[place - 1];
        runs.items[place] = result;
    }
    return runs;
}

static void write_benchmark_trend(struct gallery *gallery, const struct benchmark *benchmark,
                                  const struct results *runs)
{
    AUTO_FREE struct cases cases = {0};
    AUTO_FREE struct numbers run_numbers = {0};
    for (size_t run = 0; run < runs->count; run++) {
        AUTO_FREE struct cases own = cases_of(&runs->items[run]->cases, benchmark);
        FOR_EACH_VALUE (one_case, own) {
            APPEND(cases, one_case);
            APPEND(run_numbers, (double)run + 1);
        }
    }

    const struct parameter *series =
        benchmark->figures[0].series ? benchmark->figures[0].series : &engine_parameter;
    AUTO_FREE struct texts keys = {0};
    struct params varying = naming_parameters(&cases);
    AUTO_CHART struct chart chart = {0};
    for (size_t i = 0; i < cases.count; i++) {
        struct position position = {
            .panel = describe_case(cases.items[i], &varying, PARAMETERS(series)),
            .series = or_empty(param_text(&cases.items[i]->params, series)),
            .tick = format_text("%.0f", run_numbers.items[i]),
            .x = run_numbers.items[i],
        };
        const struct metric *metric = case_headline(cases.items[i]);
        texts_include(&keys, metric->key);
        chart_add(&chart, position, case_estimate(cases.items[i], metric));
    }

    struct figure figure = {
        .name = format_text("trend-%s", benchmark->name),
        .title = format_text("%s, run by run", benchmark->name),
        .caption =
            "Medians over forks, with their intervals. Runs are numbered as in the table above.",
        .kind = CHART_LINES,
        .has_separate_axes = true,
        .x = {"run"},
        .y = {format_text("%s (ms)", keys.count == 1 ? keys.items[0] : "time"), SCALE_LINEAR, 1e6},
    };
    gallery_add(gallery, &figure, &chart);
}

void write_trend_by_run(struct gallery *gallery, const struct results *runs)
{
    AUTO_TABLE struct table table = {.title = "Runs"};
    FOR_EACH_VALUE (result, *runs) {
        table_add_row(&table);
        table_set_cell(&table, "run", show_quantity((double)table.rows.count, UNIT_COUNT));
        table_set_cell(&table, "date", *result->date ? result->date : NULL);
        table_set_cell(&table, "result", result->source);
        table_set_cell(&table, "commit", result->build ? result->build->commit : NULL);
        table_set_cell(&table, "kernel", result->host->kernel);
    }
    fputs("<h2 id=trend>Trend</h2>\n", gallery->page);
    table_print_html(gallery->page, &table);
    for (size_t i = 0; benchmark_at(i); i++)
        write_benchmark_trend(gallery, benchmark_at(i), runs);
}

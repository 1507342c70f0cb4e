#include "render/trend.h"

#include "model/summary.h"
#include "render/table.h"
#include "results/result_file.h"

#include <stdlib.h>

/* A kernel or a governor may change along a trend: finding that out is what it is for. */
bool is_series_from_one_host(const json_t *results)
{
    static const char *const hardware[] = {"architecture", "cpu_model", "caches", "topology"};
    const json_t *first = json_object_get(json_array_get(results, 0), "host");
    size_t i;
    json_t *result;
    json_array_foreach (results, i, result) {
        for (size_t k = 0; k < COUNT_OF(hardware); k++)
            if (!json_equal(json_object_get(first, hardware[k]),
                            json_object_get(json_object_get(result, "host"), hardware[k])))
                return false;
        if (json_object_get(result, "sides"))
            return false;
    }
    return json_array_size(results) >= 2;
}

static const char *date_at(const json_t *results, size_t index)
{
    return or_empty(get_text(json_array_get(results, index), "date"));
}

json_t *results_by_date(const json_t *results)
{
    json_t *sorted = json_array();
    for (size_t i = 0; i < json_array_size(results); i++) {
        size_t place = i;
        while (place > 0 && strcmp(date_at(sorted, place - 1), date_at(results, i)) > 0)
            place--;
        json_array_insert(sorted, place, json_array_get(results, i));
    }
    return sorted;
}

static void write_benchmark_trend(struct gallery *gallery, const struct benchmark *benchmark,
                                  const json_t *by_date)
{
    json_t *cases = json_array(), *runs = json_array(), *result, *one_case;
    size_t run, i;
    json_array_foreach (by_date, run, result) {
        json_array_append_new(runs, cases_of(cases_in(result), benchmark));
        json_array_extend(cases, json_array_get(runs, run));
    }
    const char *rivals = benchmark->figures[0].series ? benchmark->figures[0].series : "engine";
    const char *metric = benchmark->metrics[0].key;
    json_t *varying = naming_parameters(cases);
    struct chart chart = chart_create();
    for (run = 0; run < json_array_size(runs); run++) {
        json_array_foreach (json_array_get(runs, run), i, one_case) {
            char *panel = describe_case(one_case, varying, rivals, NULL),
                 *tick = format_text("%zu", run + 1);
            struct estimate estimate = case_estimate(one_case, metric);
            chart_add(&chart,
                      (struct position){panel, or_empty(get_text(params_of(one_case), rivals)),
                                        NULL, tick, (double)run + 1},
                      (struct point){estimate.median, estimate.low, estimate.high});
            free(panel);
            free(tick);
        }
    }

    char *name = format_text("trend-%s", benchmark->name), *label = format_text("%s (ms)", metric);
    char *title = format_text("%s, run by run", benchmark->name);
    struct figure figure = {
        .name = name,
        .title = title,
        .caption =
            "Medians over forks, with their intervals. Runs are numbered as in the table above.",
        .kind = CHART_LINES,
        .x = {"run"},
        .y = {label, SCALE_LINEAR, 1e6},
    };
    gallery_add(gallery, &figure, &chart);
    chart_release(&chart);
    free(name);
    free(label);
    free(title);
    json_decref(varying);
    json_decref(runs);
    json_decref(cases);
}

void write_trend(struct gallery *gallery, const json_t *by_date)
{
    json_t *table = table_create("Runs"), *result;
    size_t run;
    json_array_foreach (by_date, run, result) {
        json_t *row = table_add_row(table);
        set_text(row, "run", show_quantity((double)run + 1, UNIT_COUNT).text);
        set_text(row, "date", get_text(result, "date"));
        set_text(row, "result", get_text(result, "source"));
        set_text(row, "commit", get_text(json_object_get(result, "build"), "commit"));
        set_text(row, "kernel", get_text(json_object_get(result, "host"), "kernel"));
    }
    fputs("<h2 id=trend>Trend</h2>\n", gallery->page);
    table_print_html(gallery->page, table);
    json_decref(table);
    for (size_t i = 0; benchmark_at(i); i++)
        write_benchmark_trend(gallery, benchmark_at(i), by_date);
}

#include "render/page/count_section.h"

#include "render/case_table.h"
#include "render/page/frame.h"
#include "trial/engine_parameters.h"

enum { MOST_FUNCTIONS = 5 };

static struct table function_table(const struct cases *cases)
{
    struct table table = {0};
    struct params varying = table_set_shared_parameters(&table, cases);
    FOR_EACH_VALUE (one_case, *cases) {
        double total = 0;
        FOR_EACH (function, one_case->functions)
            total += function->instructions;
        for (size_t i = 0; i < min_size(one_case->functions.count, MOST_FUNCTIONS); i++) {
            const struct function_count *function = &one_case->functions.items[i];
            table_add_case_row(&table, one_case, &varying);
            table_set_cell(&table, "function", function->name);
            table_set_cell(&table, "instructions",
                           show_quantity(function->instructions, UNIT_COUNT));
            table_set_cell(&table, "share",
                           show_quantity(function->instructions / total, UNIT_FRACTION));
        }
    }
    table_add_note(&table, "A function's count includes what was inlined into it, but no callee.");
    return table;
}

/* Across what the benchmark's first figure is across, if that is its programs or its shapes. */
static void write_figure(struct gallery *gallery, const struct benchmark *benchmark,
                         const struct cases *cases)
{
    const struct figure *first = &benchmark->figures[0];
    if (first->kind != CHART_BARS || !first->across)
        return;
    struct figure figure = {
        .name = format_text("instructions-%s", benchmark->name),
        .title = format_text("Instructions per object in %s", benchmark->name),
        .caption = "Counted under Callgrind, with one worker. Fewer need not be faster.",
        .kind = CHART_BARS,
        .across = first->across,
        .across_sets_others = first->across_sets_others,
        .series = &engine_parameter,
        .metric = &instructions_per_object_metric,
        .y = {"instructions per object", SCALE_LOG},
    };
    AUTO_CHART struct chart chart = figure_chart(&figure, cases);
    gallery_add(gallery, &figure, &chart);
}

void write_count_section(struct gallery *gallery, const struct cases *cases)
{
    AUTO_FREE struct cases counted = counted_cases(cases);
    for (size_t i = 0; benchmark_at(i); i++) {
        const struct benchmark *benchmark = benchmark_at(i);
        AUTO_FREE struct cases own = cases_of(&counted, benchmark);
        if (own.count == 0)
            continue;
        AUTO_TABLE struct table counts = count_table(benchmark, &own);
        write_heading(gallery->page, format_text("counted-%s", benchmark->name), counts.title);
        size_t drawn_before = gallery->drawn;
        write_figure(gallery, benchmark, &own);
        write_folded_table(gallery->page, "The numbers", &counts, gallery->drawn == drawn_before);
        AUTO_TABLE struct table functions = function_table(&own);
        write_folded_table(gallery->page, "The largest functions", &functions, false);
    }
}

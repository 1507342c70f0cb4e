#include "render/stops/two_logs.h"

#include "analysis/stops/two_logs.h"
#include "render/page/frame.h"
#include "render/terminal.h"
#include "results/comparison_file.h"

static struct table change_table(const struct log_comparison *comparison)
{
    struct table table = {.title = "Two logs side by side",
                          .subtitle = format_text("base: %s; new: %s", comparison->names[SIDE_BASE],
                                                  comparison->names[SIDE_NEW])};
    FOR_EACH (change, comparison->changes) {
        struct estimate ratio = change->ratio;
        table_add_row(&table);
        table_set_cell(&table, "measure",
                       change->measure == MEASURE_PHASE ? format_text("mean %s", change->name)
                                                        : change->name);
        for (enum side side = 0; side < SIDES; side++)
            table_set_cell(&table, side_names[side],
                           show_quantity(change->values[side], change->unit));
        table_set_cell(&table, "change", show_change(ratio.value));
        table_set_cell(&table, "interval",
                       isnan(ratio.low) ? NULL
                                        : format_text("%s to %s", show_change(ratio.low),
                                                      show_change(ratio.high)));
        if (is_judged(change))
            set_verdict_cell(&table, change->verdict);
    }
    FOR_EACH_VALUE (note, comparison->notes)
        APPEND(table.notes, note);
    return table;
}

void print_log_comparison(FILE *file, const struct log_comparison *comparison,
                          enum comparison_format format)
{
    AUTO_TABLE struct table table = change_table(comparison);
    switch (format) {
    case COMPARISON_TEXT:
        print_findings(file, &comparison->findings);
        table_print(file, &table);
        break;
    case COMPARISON_MARKDOWN:
        print_markdown_opening(file, &(struct table){.title = "What changed"},
                               &comparison->findings);
        table_print_markdown(file, &table);
        break;
    case COMPARISON_JSON:
        log_comparison_write(file, comparison);
        break;
    }
}

void write_log_comparison_findings(FILE *page, const struct log_comparison *comparison)
{
    fputs("<ul>\n", page);
    FOR_EACH (finding, comparison->findings)
        write_list_item(page, finding->text);
    fputs("</ul>\n", page);
}

void write_log_comparison_section(struct gallery *gallery, const struct log_comparison *comparison)
{
    static const struct figure figure = {
        .name = "two-logs",
        .title = "The pauses of the two logs",
        .caption = "Percentiles over pauses of every kind, full collections included. The table "
                   "has the interval of each change.",
        .kind = CHART_BARS,
        .y = {"ms", SCALE_LINEAR, 1e6},
    };
    AUTO_TABLE struct table table = change_table(comparison);
    write_heading(gallery->page, "two-logs-side-by-side", table.title);
    table_print_html(gallery->page, &table);
    AUTO_CHART struct chart chart = {0};
    FOR_EACH (change, comparison->changes) {
        bool is_drawn = change->measure == MEASURE_PERCENTILE ||
                        (change->measure == MEASURE_EVENT && change->unit == UNIT_NS);
        for (enum side side = 0; is_drawn && side < SIDES; side++)
            chart_add(&chart,
                      (struct position){"", comparison->names[side], NULL, change->name, NAN},
                      without_interval(change->values[side]));
    }
    gallery_add(gallery, &figure, &chart);
}

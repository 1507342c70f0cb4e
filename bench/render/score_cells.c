#include "render/score_cells.h"

#include "analysis/scoring.h"
#include "render/table.h"

void add_score_cells(const struct bench_case *one_case, struct table *table)
{
    FOR_EACH (score, one_case->scores.models)
        table_set_cell(table, format_text("%s error", score->model),
                       show_quantity(score->with_margin.median_error, UNIT_FRACTION));
    const char *leaders = describe_leaders(one_case);
    table_set_cell(table, "best", leaders ? leaders : "-");
}

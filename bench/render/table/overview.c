#include "render/table/overview.h"

#include "analysis/findings/findings.h"
#include "analysis/findings/wording.h"
#include "analysis/pairs/mean_ratio.h"

static const struct contrast_group *fastest_of(const struct contrast *contrast)
{
    const struct contrast_group *fastest = contrast->groups.items;
    FOR_EACH (group, contrast->groups)
        if (group->mean.value < fastest->mean.value)
            fastest = group;
    return fastest;
}

static void add_row(struct table *table, const struct question *contest)
{
    const struct contrast_group *group = fastest_of(contest->contrast);
    double least = NAN, most = NAN;
    FOR_EACH (pair, group->pairs) {
        least = fmin(least, 1 / pair->ratio.value);
        most = fmax(most, 1 / pair->ratio.value);
    }
    table_add_row(table);
    table_set_cell(table, "benchmark", group->benchmark->name);
    table_set_cell(table, "baseline", group->labels[SIDE_BASE]);
    table_set_cell(table, "takes",
                   show_quantity(mean_size(group->pairs.items, group->pairs.count, SIDE_BASE).value,
                                 metric_unit(group->metric)));
    table_set_cell(table, "best rival", group->labels[SIDE_NEW]);
    table_set_cell(table, "on the geometric mean", say_speed(group->mean, group->verdict));
    table_set_cell(table, "speed by case", format_text("%.3g to %.3g", least, most));
}

struct table overview_table(const struct result *result)
{
    struct table table = {0};
    AUTO_FREE struct questions contests = other_contests(result);
    FOR_EACH (contest, contests)
        add_row(&table, contest);
    table_add_note(&table, "Brackets hold intervals. --verbose shows all %s, as does 'report'.",
                   say_count(result->cases.count, "case"));
    return table;
}

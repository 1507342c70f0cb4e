/* The tables of results, and their hosts, as Markdown. */
#include "render/export/exports.h"

#include "render/case_table.h"
#include "render/experiments.h"
#include "render/host_table.h"
#include "results/result_set.h"

void export_markdown(FILE *file, const struct results *results)
{
    AUTO_FREE struct cases cases = gather_cases(results);
    AUTO_TABLE struct table hosts = host_table(results, false);
    FOR_EACH_VALUE (result, *results)
        print_experiments(file, result, table_print_markdown);
    print_case_tables(file, &cases, table_print_markdown);
    if (has_counted_case(&cases))
        fputs(LIMITS_OF_COUNTING "\n\n", file);
    table_print_markdown(file, &hosts);
}

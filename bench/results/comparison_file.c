#include "results/comparison_file.h"

#include "results/schema.h"

void comparison_write(FILE *file, const struct comparison *comparison)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    map_comparison(root, (struct comparison *)comparison);
    json_dumpf(value_at(root), file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    fputc('\n', file);
}

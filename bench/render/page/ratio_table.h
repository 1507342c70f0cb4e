/* What the ratios in a benchmark's table are ratios of. */
#pragma once

#include "model/case.h"
#include "render/table.h"

/* A note for each column of ratios, and for the ratios that their two medians do not bear out. */
void add_ratio_notes(struct table *table, const struct benchmark *benchmark,
                     const struct cases *cases);

/* A row for each speed-up, with the two times behind it. */
struct table ratio_table(const struct benchmark *benchmark, const struct cases *cases);

/* A logged JVM's stops, in tables and figures. */
#pragma once

#include "render/figures/figure.h"
#include "render/table.h"

/* A row for each kind and cause, of each case that has its stops. It may have no row. */
struct table stop_table(const struct cases *cases);

/* In the table's last row, for a case that has its stops. */
void add_stop_cells(const struct bench_case *one_case, struct table *table);

bool has_stops(const struct bench_case *one_case);
void plot_time_stopped(struct chart *chart, const struct plotted_case *plotted);
void plot_longest_stops(struct chart *chart, const struct plotted_case *plotted);

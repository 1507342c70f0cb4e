/* Results in other tools' formats. */
#pragma once

#include "model/result.h"

/* A row for each sample, and a column for each parameter and metric. */
void export_csv(FILE *file, const struct results *results);

/* The tables that the commands print, and then the hosts. */
void export_markdown(FILE *file, const struct results *results);

/* Google Benchmark's JSON: a repetition for each fork, as its compare.py wants, or one median row
 * for each case, as dashboards do. Both take one result. */
void export_gbench(FILE *file, const struct results *results);
void export_gbench_median(FILE *file, const struct results *results);

/* What can be counted. The rest is refused while a sweep is planned. */
#pragma once

#include "model/case.h"

bool check_benchmark_counts(const struct benchmark *benchmark, struct evac_error *error);

/* Also that Valgrind is there. */
bool check_case_counts(const struct bench_case *one_case, struct evac_error *error);

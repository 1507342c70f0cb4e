/* What `replay` opens with: the findings on a logged JVM's stops. docs/stops.md has the method. */
#pragma once

#include "model/case.h"
#include "model/finding.h"

/* For each of the cases that has a `logged` JVM; of many, for those with the longest stops. */
void find_in_logs(const struct cases *cases, struct findings *findings);

/* "gc.log, run 2", less what all the cases share; "" for the only one. */
const char *name_logged_case(const struct bench_case *one_case, const struct cases *cases);

/* "12.3 ms", "45.6 s", "12.3 min" or "4.5 h". */
const char *say_duration(double ns);

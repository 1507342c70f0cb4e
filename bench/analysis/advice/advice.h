/* What to try about a logged JVM's stops. docs/advice.md has the rules. */
#pragma once

#include "model/case.h"
#include "model/finding.h"

/*
 * Adds the causes that the log shows, the costliest first, each with its evidence and its flag; or
 * says that the log is healthy. The case must have a `logged` JVM.
 */
void add_advice(const struct bench_case *one_case, struct findings *findings);

/* A trial under Callgrind: how it is started, and how its counts get into its reply. */
#pragma once

#include "base/process.h"
#include "model/case.h"

/* False, with what to install, if Callgrind cannot be started. */
bool check_callgrind(struct evac_error *error);

/* Runs `trial` as run_child() would, and leaves a file of counts for each sample in `folder`. */
bool run_under_callgrind(const struct child *trial, const char *folder, struct evac_error *error);

/* Gives `measured` the counts of `program` from that folder, and makes its times null. */
bool take_counts(struct bench_case *measured, const char *program, const char *folder,
                 struct evac_error *error);

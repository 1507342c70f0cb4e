/* The phases of a logged evacuation pause, chosen so that none lies within another. */
#pragma once

#include "model/case.h"

struct log_phase {
    const struct metric *metric; /* NULL ends a list */
    const char *name;
    const char *older_name; /* before JDK 14, if it had another */
};

/* Those of gc+phases=debug or PrintGCDetails, or else the few that the info level has. */
const struct log_phase *log_phases(bool in_detail);

/* Whether the log has the detailed phases, and whether this pause has them or the few. */
bool has_detailed_phases(const struct bench_case *one_case);
bool has_phases(const struct sample *sample, bool in_detail);

/* 0 if the pause skipped it. */
double phase_ns(const struct sample *sample, const struct metric *phase);

/* As the case's log names it. */
const char *phase_name(const struct bench_case *one_case, const struct metric *phase);

/* The JVM flag that logs the detailed phases; NULL for OpenJ9, which has none. */
const char *flag_for_phases(const struct bench_case *one_case);

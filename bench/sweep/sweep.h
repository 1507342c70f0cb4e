/* From options to cases. Whatever can be refused is refused here, before any work starts. */
#pragma once

#include "model/benchmark.h"

enum { MAX_CASES = 100000 };

struct sweep_request {
    const json_t *benchmarks; /* names; none means all */
    const json_t *given;      /* the user's comma lists, by parameter key */
    const char *preset;       /* or NULL */
    bool oversubscribe;
    json_t *taken; /* if set, gains the keys that had a use, and the others are not refused */
};

struct name preset_names(size_t index);

/* An array of cases that have no samples yet, or NULL. */
json_t *plan_sweep(const struct sweep_request *request, const struct machine *machine,
                   struct evac_error *error);

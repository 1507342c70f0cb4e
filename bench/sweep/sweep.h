/* From options to cases. Whatever can be refused is refused here, before any work starts. */
#pragma once

#include "model/result.h"

enum { MAX_CASES = 100000 };

enum preset { PRESET_QUICK, PRESET_FULL };
extern const struct choices preset_choices;

struct sweep_request {
    const struct texts *benchmarks; /* names; none means all that have a quick preset */
    const struct params *given;     /* the user's comma lists */
    const char *preset;             /* or NULL */
    struct result *result; /* gets a suite's warnings; not needed if benchmarks are named */
    bool oversubscribe;
    /* If set, it gains the given parameters that had a use, and the others are not refused. */
    struct params *taken;
};

/* Appends the cases, which have no samples yet. */
bool plan_sweep(const struct sweep_request *request, const struct machine *machine,
                struct cases *cases, struct evac_error *error);

/* An option that changes nothing is a mistake. Ignoring it would suggest that it has no effect. */
bool check_all_taken(const struct params *given, const struct params *taken,
                     struct evac_error *error);

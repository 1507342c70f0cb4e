/* The options that choose how a pause handles evacuation failure. */
#pragma once

#include "engine/thread_state.h"
#include "model/params.h"

extern const struct parameter self_forwarding_parameter, failure_cleanup_parameter,
    failed_regions_parameter;

/* For a case with an engine: drops those that have no meaning in it. */
bool resolve_failure_handling(struct params *params, struct evac_error *error);

struct failure_handling failure_handling_for(const struct params *params);

/* The twin is Shapes.java: our shapes on a real HotSpot JVM, under our engines' conditions. */
#pragma once

#include "trial/trial.h"

extern const struct parameter runtime_parameter, collector_parameter;

/* Their choices. */
enum runtime { RUNTIME_KERNEL, RUNTIME_HOTSPOT };
enum jvm_collector { COLLECTOR_G1, COLLECTOR_PARALLEL, COLLECTOR_SERIAL };

static inline bool runs_on_hotspot(const struct params *params)
{
    return param_choice(params, &runtime_parameter) == RUNTIME_HOTSPOT;
}

/* Both sides fill an eden of this size, so pauses start with the same things in the caches. */
uint64_t twin_eden_bytes(const struct params *params);
uint64_t twin_heap_bytes(const struct params *params);

/* One JVM, with a sample for each pause after the first. */
bool twin_measure(struct trial *trial, struct evac_error *error);

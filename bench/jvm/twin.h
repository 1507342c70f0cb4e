/* Runs Shapes.java on a real HotSpot JVM, under the conditions that our engines get. */
#pragma once

#include "base/names.h"
#include "trial/trial.h"

struct name collector_names(size_t index);
struct name reference_names(size_t index);

/* Both sides fill an eden of this size, so pauses start with the same things in the caches. */
uint64_t twin_eden_bytes(const json_t *params);
uint64_t twin_heap_bytes(const json_t *params);

/* One JVM, with a sample for each pause after the first. */
bool twin_measure(struct trial *trial, struct evac_error *error);

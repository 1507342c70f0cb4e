/* Creates a trial's heap, and checks with the kernel that its pages lie where they should. */
#pragma once

#include "heap/heap.h"
#include "trial/trial.h"

/* Fills in the case's `memory`, and warns of what the kernel refused. NULL on failure. */
struct heap *place_heap(struct trial *trial, const struct heap_config *config,
                        struct evac_error *error);

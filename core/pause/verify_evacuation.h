/* The part of the verifier that holds an evacuation against its plan and its record. */
#pragma once

#include "pause/verifier.h"

/* The heap is sound, and `walk` has found the same reachable graph in it as before the pause. */
bool verify_evacuation(const struct verifier *before, struct graph_walk *walk,
                       const struct collector *collector, const struct plan *plan,
                       struct evac_error *error);

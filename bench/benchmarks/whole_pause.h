/* A pause on both generations, with all kinds of root, as `pause` and `copy-forward` measure it. */
#pragma once

#include "model/benchmark.h"
#include "trial/trial.h"

#define WHOLE_PAUSE_SETTINGS                                                       \
    {"card_density", "0.01"}, {"old_regions", "0"}, {"optional_regions", "0"},     \
        {"increment_regions", "auto"}, {"pause_goal", "auto"}, {"refined", "0.5"}, \
        {"code_roots", "256"}, {"weak_refs", "4096"}, {"redirty", "auto"},         \
        {"initial_heap", "auto"},                                                  \
    {                                                                              \
        "old_memory", "auto"                                                       \
    }

bool resolve_whole_pause(json_t *params, const struct machine *machine, struct evac_error *error);
uint64_t whole_pause_memory_bytes(const json_t *params);

/* `walks_shape`: after each pause, for its locality. */
bool measure_whole_pause(struct trial *trial, bool walks_shape, struct evac_error *error);

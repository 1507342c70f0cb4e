/* The whole young pause on a snapshot's heap, or each of its pauses in turn. */
#pragma once

#include "model/benchmark.h"
#include "trial/trial.h"

extern const struct parameter snapshot_parameter;
extern const struct metric copied_over_jvm_metric;

/* The release, the layout and the region size, where they are `auto`, become the snapshot's. */
bool choose_snapshot_defaults(struct params *params, struct evac_error *error);

bool resolve_snapshot_pause(struct params *params, const struct machine *machine,
                            struct evac_error *error);
uint64_t snapshot_pause_memory_bytes(const struct params *params, const struct topology *topology);
bool measure_snapshot_pause(struct trial *trial, struct evac_error *error);

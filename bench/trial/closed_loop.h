/* A workload under G1's policy: the policy decides on every pause, and each becomes a sample. */
#pragma once

#include "scenes/workload.h"
#include "trial/testbed.h"

struct name rule_names(size_t index);
struct name ihop_names(size_t index);
struct name mixed_names(size_t index);
struct name verify_names(size_t index);

void drop_unused_workload_parameters(json_t *params);

/* With the case's workload and seed, not yet started. */
struct mutator mutator_for(const struct testbed *testbed);

/*
 * Until the case's `pauses` or `allocation` are reached. The last pause is verified, and is no
 * sample, as the verifier disturbs the caches. Eden is sized for the goal if `fixed_eden_bytes` is
 * 0.
 */
bool run_closed_loop(struct testbed *testbed, uint64_t fixed_eden_bytes, struct evac_error *error);

/* A workload under G1's policy: the policy decides on every pause, and each becomes a sample. */
#pragma once

#include "scenes/workload.h"
#include "trial/fixture.h"

extern const struct parameter model_parameter, confidence_parameter, pause_goal_parameter,
    pause_interval_parameter, pauses_parameter, allocation_parameter, young_size_parameter,
    rules_parameter, ihop_parameter, mixed_parameter, mixed_pauses_parameter, verify_parameter;

/* The choices of `ihop`, `mixed` and `verify`. Those of `rules` are the policy's own enum. */
enum { IHOP_ADAPTIVE, IHOP_STATIC };
enum { MIXED_ABORTABLE, MIXED_WHOLE };
enum { VERIFY_LAST, VERIFY_EVERY };

/* What its samples hold besides the pause. The first four are of evacuations only. */
extern const struct metric forecast_pause_ns_metric, tenuring_threshold_metric,
    initial_old_regions_metric, optional_old_regions_metric, end_ns_metric, concurrent_ns_metric,
    allocated_bytes_metric, capacity_bytes_metric, resident_bytes_metric;

/*
 * Runs until the case's `pauses` or `allocation` are reached. One more pause is verified, and is no
 * sample, since the verifier disturbs the caches. If `fixed_eden_bytes` is 0, the policy sizes
 * eden for the pause goal.
 */
bool run_under_policy(struct fixture *fixture, uint64_t fixed_eden_bytes, struct evac_error *error);

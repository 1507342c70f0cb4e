/* The rows of the table in harness/benchmark.c, and the names that their parameters choose from. */
#pragma once

#include "model/benchmark.h"

extern const struct benchmark copy_benchmark;
extern const struct benchmark termination_benchmark;
extern const struct benchmark merge_pss_benchmark;
extern const struct benchmark cost_model_benchmark;
extern const struct benchmark pause_benchmark;
extern const struct benchmark redirty_benchmark;
extern const struct benchmark policy_benchmark;
extern const struct benchmark copy_forward_benchmark;
extern const struct benchmark roofline_benchmark;
extern const struct benchmark jvm_benchmark;
extern const struct benchmark jvm_policy_benchmark;
extern const struct benchmark replay_benchmark;

struct name terminator_names(size_t index);
struct name merge_names(size_t index);
struct name pattern_names(size_t index);
struct name subject_names(size_t index);
struct name runtime_names(size_t index);

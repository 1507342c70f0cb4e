/* The benchmarks, and those of their own parameters and metrics that other files name. */
#pragma once

#include "model/benchmark.h"

extern const struct benchmark programs_benchmark, copy_benchmark, termination_benchmark,
    merge_pss_benchmark, cost_model_benchmark, pause_benchmark, redirty_benchmark, policy_benchmark,
    copy_forward_benchmark, roofline_benchmark, jvm_benchmark, jvm_policy_benchmark,
    replay_benchmark;

/* termination.c */
extern const struct metric latency_ns_metric, phase_ns_metric, phase_cpu_ns_metric;

/* merge_pss.c */
extern const struct parameter states_parameter, regions_parameter, set_up_parameter;
extern const struct metric speed_over_serial_metric, set_up_ns_metric;

/* redirty.c */
enum { REDIRTY_CHOICE_SERIAL, REDIRTY_CHOICE_PARALLEL };
extern const struct parameter redirty_parameter, cards_parameter, duplication_parameter;
extern const struct metric redirty_ns_metric;

/* roofline.c */
extern const struct parameter subject_parameter;
extern const struct metric bare_gb_per_second_metric;

/* whole_pause.c */
extern const struct parameter old_size_parameter, card_density_parameter, refined_parameter,
    old_regions_parameter, optional_regions_parameter, increment_regions_parameter,
    code_roots_parameter, weak_refs_parameter;

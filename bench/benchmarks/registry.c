#include "benchmarks/registry.h"

#include "base/exit_status.h"
#include "benchmarks/benchmarks.h"
#include "trial/engine_parameters.h"

static const struct benchmark *const benchmarks[] = {
    &programs_benchmark,     &copy_benchmark,
    &termination_benchmark,  &merge_pss_benchmark,
    &cost_model_benchmark,   &pause_benchmark,
    &redirty_benchmark,      &policy_benchmark,
    &copy_forward_benchmark, &roofline_benchmark,
    &jvm_benchmark,          &jvm_policy_benchmark,
    &replay_benchmark,       NULL,
};

void register_builtins(void)
{
    struct evac_error error;
    if (!register_engine_options(&error)) {
        fprintf(stderr, "evacbench: %s\n", error.message);
        exit(EXIT_FAILED);
    }
    register_benchmarks(benchmarks);
}

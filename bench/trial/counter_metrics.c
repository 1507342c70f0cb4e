#include "trial/counter_metrics.h"

DEFINE_METRIC(cycles, "user-mode cycles");
DEFINE_METRIC(cache_misses,
              "the generic cache-miss event; which level it counts depends on the processor");
DEFINE_METRIC(tlb_misses, "data TLB misses on loads");
DEFINE_METRIC(cpu_ns, "CPU time");
DEFINE_METRIC(page_faults, "page faults, minor and major");
DEFINE_METRIC(context_switches, "context switches, going to sleep included");
DEFINE_METRIC(preemptions, "those that the scheduler forced");
DEFINE_METRIC(reference_ns, "a fixed loop just after it, as the mean over the workers");

const struct metric *const counter_metrics[] = {
    [COUNTER_CYCLES] = &cycles_metric,
    [COUNTER_INSTRUCTIONS] = &instructions_metric,
    [COUNTER_CACHE_MISSES] = &cache_misses_metric,
    [COUNTER_TLB_MISSES] = &tlb_misses_metric,
    [COUNTER_CPU_NS] = &cpu_ns_metric,
    [COUNTER_PAGE_FAULTS] = &page_faults_metric,
    [COUNTER_CONTEXT_SWITCHES] = &context_switches_metric,
    [COUNTER_PREEMPTIONS] = &preemptions_metric,
    [COUNTER_KINDS] = &reference_ns_metric,
    NULL,
};

void sample_add_counters(struct sample *sample, const struct counters *counters,
                         unsigned worker_count)
{
    sample_set_count(sample, &reference_ns_metric, mean_reference_ns(counters));
    for (enum counter counter = 0; counter < COUNTER_KINDS; counter++) {
        sample_set_count(sample, counter_metrics[counter], counter_total(counters, counter));
        struct worker_values row = {.metric = counter_metrics[counter]};
        bool is_any_known = false;
        for (unsigned worker = 0; worker < worker_count; worker++) {
            uint64_t count = counter_of_worker(counters, counter, worker);
            is_any_known |= count != NOT_MEASURED;
            APPEND(row.values, count_or_nan(count));
        }
        if (is_any_known)
            APPEND(sample->per_worker, row);
        else
            free(row.values.items);
    }
}

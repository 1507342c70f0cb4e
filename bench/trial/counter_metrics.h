/* The counts of host/counters.h as metrics, which every sample of a trial has. */
#pragma once

#include "host/counters.h"
#include "model/counting/instrument.h"
#include "model/sample.h"

extern const struct metric cycles_metric, cache_misses_metric, tlb_misses_metric, cpu_ns_metric,
    page_faults_metric, context_switches_metric, preemptions_metric, reference_ns_metric;

/* By enum counter, then reference_ns, then NULL. */
extern const struct metric *const counter_metrics[];

/* The totals over all threads, and each worker's own counts. */
void sample_add_counters(struct sample *sample, const struct counters *counters,
                         unsigned worker_count);

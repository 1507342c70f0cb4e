/* Our engines' pauses against the JVM's, from the cases of the jvm benchmark. */
#pragma once

#include "model/result.h"

extern const struct metric speed_over_jvm_metric, speed_over_compressed_jvm_metric,
    fastest_over_jvm_metric, fastest_over_compressed_jvm_metric, time_over_real_g1_metric,
    real_g1_pause_ns_metric, copied_over_kernel_metric;

/* A case of ours is set only against the JVM's cases that agree with it on these. Ends in NULL. */
extern const struct parameter *const jvm_shared_parameters[];

/* For a case of either side. */
const char *case_layout_name(const struct bench_case *one_case);

/* Summarises those metrics, and names in each engine's case the JVM's best collector. */
void rank_against_jvms(const struct cases *cases);

/* After that: warns if a JVM's case did not copy the same bytes as ours. */
void warn_if_bytes_differ(struct result *result, struct bench_case *one_case);

/* For each layout: the bytes of each shape, geometric means, and how well g1 follows G1. */
void add_ranking_findings(const struct cases *cases, struct texts *findings);

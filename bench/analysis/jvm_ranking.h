/* Our engines' pauses against the JVM's, from the cases of the jvm benchmark. */
#pragma once

#include "model/case.h"

extern const struct metric speed_over_jvm_metric, speed_over_compressed_jvm_metric,
    fastest_over_jvm_metric, fastest_over_compressed_jvm_metric, time_over_real_g1_metric,
    real_g1_pause_ns_metric;

/* Summarises those for each engine's case, and names in it the JVM's best collector. */
void rank_against_jvms(const struct cases *cases);

/* Over all shapes: geometric means, and how well the g1 engine follows G1. */
void add_ranking_findings(const struct cases *cases, struct texts *findings);

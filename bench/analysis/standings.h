/* Our engines' pauses against the JVM's, from the cases of the jvm benchmark. */
#pragma once

#include "base/support.h"

/* Summarises each engine's case against its rivals, and names the best of them in the case. */
void rank_against_jvms(json_t *cases);

/* Over all shapes: geometric means, and how well the g1 engine follows G1. */
void add_standings(const json_t *cases, json_t *findings);

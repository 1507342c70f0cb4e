/* Reads HotSpot's unified G1 logs (-Xlog, JDK 9 and later) into cases of the replay benchmark. */
#pragma once

#include "import/input.h"

#define GC_LOG_FLAGS "-Xlog:gc*,gc+phases=debug,gc+plab=debug:file=gc.log"

/*
 * Appends a case for each JVM run, with a sample for each evacuation pause whose closing line is
 * there. `params` starts each case's; its `region_size` serves where the log has lost its header.
 */
bool read_gc_log(struct input *input, const json_t *params, json_t *cases,
                 struct evac_error *error);

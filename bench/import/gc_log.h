/*
 * Reads GC logs into cases of the replay benchmark: G1's in the unified format (JDK 9 and later) or
 * under PrintGCDetails (JDK 7 and 8), and OpenJ9 Balanced's XML.
 */
#pragma once

#include "import/input.h"

#define GC_LOG_FLAGS "-Xlog:gc*,gc+phases=debug,gc+plab=debug:file=gc.log"

/*
 * Appends a case for each JVM run, with a sample for each evacuation pause whose closing line is
 * there. `first` is open, and the `later` files of its rotated set follow it. `params` starts each
 * case's; its `region_size` serves where the log has lost its header.
 */
bool read_gc_log(struct input *first, const json_t *later, const char *name, const json_t *params,
                 json_t *cases, struct evac_error *error);

/* What to do about a case of this format that is too thin to score. */
const char *advice_for_log(const json_t *one_case);

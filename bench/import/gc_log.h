/*
 * Reads GC logs into cases of the replay benchmark: G1's in the unified format (JDK 9 and later) or
 * under PrintGCDetails (JDK 7 and 8), and OpenJ9 Balanced's XML.
 */
#pragma once

#include "base/input.h"

#define GC_LOG_FLAGS "-Xlog:gc*,gc+phases=debug,gc+plab=debug:file=gc.log"

struct log_reader;

/*
 * The reader appends a case for each JVM run, with a sample for each evacuation pause whose closing
 * line is there. `params` starts each case's; its `region_size` serves where the log has lost its
 * header.
 */
struct log_reader *gc_log_start(const char *name, const json_t *params, json_t *cases);

/* Takes the log's next file, and counts the pauses that end in it. */
size_t gc_log_read(struct log_reader *reader, struct input *input);

/* Whether it has turned out to be of another collector. */
bool gc_log_is_foreign(const struct log_reader *reader);

/* Frees the reader. False if the log had no pause, or is another collector's. */
bool gc_log_finish(struct log_reader *reader, struct evac_error *error);

/* What to do about a case of this format that is too thin to score. */
const char *advice_for_log(const json_t *one_case);

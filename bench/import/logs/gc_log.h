/*
 * Reads GC logs into cases of the replay benchmark: G1's in the unified format (JDK 9 and later) or
 * under PrintGCDetails (JDK 7 and 8), and OpenJ9 Balanced's XML.
 */
#pragma once

#include "base/input.h"
#include "model/result.h"

#define GC_LOG_FLAGS "-Xlog:gc*,gc+phases=debug,gc+plab=debug:file=gc.log"
#define NO_PAUSE_MESSAGE "has no G1 evacuation pause"

/* These tell a log's cases apart, and are no options: the log's name, the JVM run within it,
 * and, where several JVMs share the log, the names in that one's prefix or decorations. */
extern const struct parameter log_parameter, run_parameter, writer_parameter;

/* The JVM's number for a pause. */
extern const struct metric gc_id_metric;

struct gc_log;

/*
 * A log gives a case of `benchmark` for each JVM run, with a sample for each evacuation
 * pause whose closing line is there. Each case gets `params`, whose region size serves where the
 * log has lost its header.
 */
struct gc_log *gc_log_start(const char *name, const struct benchmark *benchmark,
                            const struct params *params, struct cases *cases);

/* Takes the log's next file, and counts the stops that end in it. */
size_t gc_log_read(struct gc_log *log, struct input *input);

/* Whether it has turned out to be of another collector. */
bool gc_log_is_foreign(const struct gc_log *log);

/* Appends the cases, warns in `result` (unless NULL) of what was not read, and frees the log.
 * False if it had no pause, or is another collector's. */
bool gc_log_finish(struct gc_log *log, struct result *result, struct evac_error *error);

/* What to do about a case of this format that is too thin to score. */
const char *advice_for_log(const struct bench_case *one_case);

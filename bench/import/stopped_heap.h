/* Turns what capture saved of a JVM that stood still into one pause of a snapshot. */
#pragma once

#include "import/snapshot.h"

/* Paths. The first three show the same heap, which the last young pause in `log` then collected. */
struct stopped_heap {
    const char *dump;      /* HPROF, dead objects included */
    const char *regions;   /* text with G1's region table, as `jcmd VM.info` prints it */
    const char *survivors; /* each survivor region from bottom to top, by address, for the ages */
    const char *log;       /* with STOPPED_HEAP_LOG_TAGS, decorated with uptime, level and tags */
};

#define STOPPED_HEAP_LOG_TAGS "gc*=info,gc+phases=debug,gc+age=debug"

/* Release the pause either way. */
bool read_stopped_heap(const struct stopped_heap *files, struct snapshot_jvm jvm,
                       struct snapshot_pause *pause, struct evac_error *error);

/* Files that a JVM has rotated: gc.log.0, gc.log.1 ... and gc.log, or JDK 8's gc.log.N.current. */
#pragma once

#include "base/text.h"

struct rotated_log {
    const char *name;   /* without the suffixes of rotation */
    struct texts paths; /* oldest first */
};

struct rotated_logs {
    VECTOR_MEMBERS(struct rotated_log);
};

/* Groups the paths by log, without repeats, into `logs`, which starts empty. Release it either way.
 */
bool group_rotated_files(const struct texts *paths, struct rotated_logs *logs,
                         struct evac_error *error);
void rotated_logs_release(struct rotated_logs *logs);

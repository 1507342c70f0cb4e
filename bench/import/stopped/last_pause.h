/* The last collection in the log of a JVM that stood still. */
#pragma once

#include "import/snapshot.h"

/* False unless it is a young pause that had room for its copies, and began with that many survivor
 * regions. */
bool read_last_pause(const char *path, size_t survivor_regions, struct jvm_pause *pause,
                     struct evac_error *error);

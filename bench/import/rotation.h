/* Files that a JVM has rotated: gc.log.0, gc.log.1 ... and gc.log, or JDK 8's gc.log.N.current. */
#pragma once

#include "base/support.h"

/* Takes paths as an object's keys. Gives a new object with, for each log's name, an array of its
 * files, oldest first; or NULL. */
json_t *group_rotated_files(json_t *paths, struct evac_error *error);

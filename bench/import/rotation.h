/* Files that a JVM has rotated: gc.log.0, gc.log.1, ... and gc.log, or gc.log.N.current in JDK 8.
 */
#pragma once

#include "harness/support.h"

/* A new object: for each log's name, an array of those of the paths that are its files, oldest
 * first. */
json_t *group_rotated_files(const json_t *paths);

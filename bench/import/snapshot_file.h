/* Reads and writes snapshots. */
#pragma once

#include "import/snapshot.h"

/* Refuses a damaged file, so that every index and size in the result can be trusted. */
bool read_snapshot(const char *path, struct snapshot *snapshot, struct evac_error *error);

/* Replaces the file whole, or leaves it as it was. */
bool write_snapshot(const char *path, const struct snapshot *snapshot, struct evac_error *error);

/* What makes a snapshot valid, for its reader and its writer alike. */
#pragma once

#include "import/snapshot.h"

/* Whether every count, index and size can be trusted. The message names the first fault. */
bool check_snapshot(const struct snapshot *snapshot, struct evac_error *error);

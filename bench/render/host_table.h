/* The host and build records of results, side by side. */
#pragma once

#include "render/table.h"

/* A column for each result's `source`, and a row for each fact, or each in which they differ. */
json_t *host_table(const json_t *results, bool differences_only);

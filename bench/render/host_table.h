/* The hosts and builds of results, side by side. */
#pragma once

#include "model/result.h"
#include "render/table.h"

/* A column for each result's `source`, and a row for each fact, or each in which they differ. */
struct table host_table(const struct results *results, bool differences_only);

/* The default suite's short table: a row for each benchmark that its findings leave out. */
#pragma once

#include "model/result.h"
#include "render/table.h"

struct table overview_table(const struct result *result);

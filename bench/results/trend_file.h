/* A trend as JSON, as docs/trends.md describes it. */
#pragma once

#include "model/trend/trend.h"

bool trend_save(const struct trend *trend, const char *path, struct evac_error *error);

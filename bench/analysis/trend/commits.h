/* The commits that results are of, and their order. */
#pragma once

#include "model/trend/trend.h"

/* Sets the trend's commits, order and runs, and notes the results that it leaves out. */
void order_by_commit(const struct results *results, struct trend *trend);

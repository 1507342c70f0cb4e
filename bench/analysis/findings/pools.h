/* Findings on the pooled verdicts of an A/B run. */
#pragma once

#include "model/comparison.h"
#include "model/finding.h"

/* How many of a pool's cases moved by its threshold. If few did, they say more than their mean. */
enum spread { MOST_CASES_MOVED, FEW_CASES_MOVED };

void add_pool_findings(struct findings *findings, const struct comparison *comparison,
                       enum verdict verdict, enum spread spread);

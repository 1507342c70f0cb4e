/* Findings about machines: one's score, and how several compare. */
#pragma once

#include "model/result.h"

/* What a result's score is, and what weakens it. Nothing if the result is no score. */
void add_machine_score_findings(const struct result *result, struct findings *findings);

/*
 * "B is X times A per core and Y times per machine": each score against the first of its version,
 * and each other result against the first, if that ran on other hardware.
 */
void add_machine_comparisons(const struct results *results, struct findings *findings);

/*
 * The most that further workers could speed a pause up: Amdahl's law, with the law that no schedule
 * beats its longest chain. docs/scaling.md says what it assumes.
 *
 *     pause(p) >= serial + max((pause(1) - serial) / p, the chain's share of object_copy(1))
 */
#pragma once

#include "model/case.h"

enum { MOST_BOUNDED_WORKERS = 256 };

extern const struct metric speed_up_bound_metric, speed_up_bound_at_256_metric;

/*
 * Cases that differ only in their workers make a curve. If its one-worker case has a `young_work`,
 * that case gets a `speed_up_bound`, and each case of the curve has the bound at its own workers
 * in its summary.
 */
void bound_speed_ups(const struct cases *cases);

/* Explains the table's column, if any case has a bound. */
void add_bound_findings(const struct cases *cases, struct texts *findings);

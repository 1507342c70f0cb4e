/* The part of a report that follows one host's results over time, where commits do not tell
 * them apart. */
#pragma once

#include "model/result.h"
#include "render/gallery.h"

/* The results, oldest first, if they are two or more runs on the same hardware. Otherwise none. */
struct results trend_runs(const struct results *results);

/* Each case's headline metric, run by run. */
void write_trend_by_run(struct gallery *gallery, const struct results *runs);

/* The section of a report that draws the metrics which the user chose. */
#pragma once

#include "render/gallery.h"
#include "render/metrics/metric_choice.h"

/* A figure for each metric and each benchmark that has it. Writes nothing without a metric. */
void write_metric_section(struct gallery *gallery, const struct metrics *metrics,
                          const struct cases *cases);

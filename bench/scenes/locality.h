/* The locality of the survivors, as the mutator meets it after a pause. */
#pragma once

#include "heap/heap.h"
#include "model/sample.h"

extern const struct metric walk_ns_metric, same_line_fraction_metric, same_page_fraction_metric;

/*
 * Walks the graph under `root` depth first, as a program would, and adds to the sample the time
 * that takes and the shares of its tree edges that stay on one cache line, and on one 4 KiB page.
 */
void measure_locality(const struct heap *heap, const struct object *root, struct sample *sample);

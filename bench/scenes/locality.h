/* The locality of the survivors, as the mutator meets it after a pause. */
#pragma once

#include "heap/heap.h"
#include "model/sample.h"

extern const struct metric walk_ns_metric, same_line_fraction_metric, same_page_fraction_metric,
    walked_objects_metric;

/*
 * Walks the graph under those roots depth first, as a program would, and adds to the sample the
 * time that takes and the shares of its tree edges that stay on one cache line, and on one 4 KiB
 * page.
 */
void measure_locality(const struct heap *heap, size_t first_root, size_t roots,
                      struct sample *sample);

/* For each region, the bytes at its bottom that a young pause will leave alone. Free it. */
size_t *old_bytes_by_region(const struct heap *heap);

/*
 * The same walk over all that survived a young pause, promoted or not: from each root, then from
 * each old object's references. `old_bytes` is from before the pause; the walk stays out of those.
 */
void measure_survivor_locality(const struct heap *heap, const size_t *old_bytes,
                               struct sample *sample);

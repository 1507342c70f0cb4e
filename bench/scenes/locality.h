/* What a pause leaves behind for the mutator. */
#pragma once

#include "base/support.h"
#include "heap/heap.h"

/*
 * Walks the graph under `root` depth first, as a program would, and adds to the sample the time
 * that takes and the shares of its tree edges that stay on one cache line, and on one 4 KiB page.
 */
void measure_locality(const struct heap *heap, const struct object *root, json_t *sample);

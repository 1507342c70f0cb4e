/* What the reachable graph allows any collector, whatever its engine. */
#pragma once

#include "base/support.h"
#include "heap/heap.h"

/*
 * A new object with the graph's `objects`, its `depth` from the roots, and `ideal_speed_up` by the
 * number of workers, from 1 to 256.
 *
 * That is Barabash and Petrank's bound (ISMM 2010): in each tick, every worker takes one object
 * from a shared FIFO, and its children appear at the next. All objects cost the same, and sharing
 * costs nothing.
 */
json_t *profile_graph(const struct heap *heap);

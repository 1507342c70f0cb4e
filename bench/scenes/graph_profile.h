/* How much parallelism the reachable graph offers to any collector. */
#pragma once

#include "heap/heap.h"
#include "model/case_facts.h"

/*
 * The graph's objects, its depth from the roots, and the ideal speed-up for 1 to 256 workers. The
 * profile lasts until the program exits.
 *
 * The speed-up is Barabash and Petrank's bound (ISMM 2010): in each tick, every worker takes one
 * object from a shared FIFO, and its children appear at the next. All objects cost the same, and
 * sharing costs nothing.
 */
struct graph_profile *profile_graph(const struct heap *heap);

/*
 * What a young pause would copy: the young objects that roots and old objects keep alive.
 *
 * An object is found only through one that is already copied, so no collector reaches it in fewer
 * steps than its shortest path has. The chain is the longest of those paths, that is, the depth of
 * a breadth-first walk from all roots and old-to-young slots at once.
 */
struct young_work measure_young_work(const struct heap *heap);

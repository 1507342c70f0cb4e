/*
 * The full collection, G1's last resort. It needs no free region: it marks the whole heap, then
 * slides the live objects together, keeping their order. Humongous objects stay. It runs on one
 * thread, as G1's did before JDK 10.
 */
#pragma once

#include "cycle/marking.h"

/*
 * Abandons any marking in progress, and compacts. Afterwards every object is old, and no old region
 * is tracked. False when out of memory, which leaves the heap unusable.
 */
bool compact_heap(struct marking *marking);

/* The same, but objects also move into free regions, to leave a long run for a humongous one. */
bool compact_heap_to_bottom(struct marking *marking);

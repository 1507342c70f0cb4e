/*
 * Performance and efficiency cores. hwloc makes a kind of every set of CPUs that differs in any
 * attribute, even by one step of turbo frequency, so kinds of about the same speed are joined here.
 */
#pragma once

#include "platform/basics.h"

struct hwloc_topology;

/* Any further kinds are joined to the last. */
enum { MAX_CORE_KINDS = 8 };

/*
 * Sets each CPU's kind, at its logical index: 0 for the fastest, with no gaps. False if memory ran
 * out.
 */
bool rank_core_kinds(struct hwloc_topology *hwloc, unsigned *kind_of_cpu);

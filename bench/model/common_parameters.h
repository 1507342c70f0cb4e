/* The parameters that belong to no one benchmark: where it runs, and for how long. */
#pragma once

#include "heap/layout.h"
#include "model/params.h"

extern const struct parameter workers_parameter, placement_parameter, memory_parameter,
    old_memory_parameter, pages_parameter, region_size_parameter, layout_parameter, seed_parameter,
    samples_parameter, forks_parameter;

/* The limit of sizes, in bytes. */
#define TIB 0x1p40

enum placement placement_of(const struct params *params);
/* For sizes only: it has no base to decode references with. */
struct layout layout_of(const struct params *params);
bool wants_huge_pages(const struct params *params);
bool wants_interleaving(const struct params *params);

/* The N of "bind:N", or NO_NODE. */
int bound_node(const char *policy);

/* A case's parameters as a heap and a collector, for the benchmarks that run real pauses. */
#pragma once

#include "model/benchmark.h"
#include "pause/collector.h"

/* Those of struct engine_type's `settings`. */
#define ENGINE_SETTINGS                                                                           \
    {"victim", "auto"}, {"array_tasks", "auto"}, {"plab_growth", "auto"}, {"scan_order", "auto"}, \
        {"marked_share", "auto"}, {"kept_regions", "auto"}, {"cache_limit", "auto"},              \
    {                                                                                             \
        "packet_limit", "auto"                                                                    \
    }

/* The settings that every such benchmark ends its defaults with. */
#define HEAP_SETTINGS(region_size) SIZED_HEAP_SETTINGS("auto", region_size)
#define SIZED_HEAP_SETTINGS(heap, region_size)                                                    \
    {"without", "auto"}, ENGINE_SETTINGS, {"memory", "local"}, {"pages", "huge"}, {"heap", heap}, \
        {"region_size", region_size}, {"plab_size", "auto"}, {"terminator", "auto"},              \
        {"merge", "auto"}, {"tenuring", "15"}, {"fail_rate", "auto"},                             \
    {                                                                                             \
        "seed", "1"                                                                               \
    }

/* What a case puts in the heap, from which the harness sizes one. */
struct heap_demand {
    uint64_t mutator_bytes;      /* young, when a pause starts */
    uint64_t survivor_bytes;     /* copied out of those */
    uint64_t old_bytes;          /* old, when a pause starts */
    uint64_t old_survivor_bytes; /* copied out of those */
    uint64_t outside_bytes;      /* that the case keeps beside the heap */
};

/* With side tables, worker states and the verifier. */
uint64_t process_bytes_for(const json_t *params, struct heap_demand demand);

/* A benchmark's resolve(), as far as the heap and the engine go. */
bool resolve_heap(json_t *params, struct heap_demand demand, const struct machine *machine,
                  struct evac_error *error);

/* For a case that runs no engine of ours. */
void drop_engine(json_t *params);

struct heap_config heap_config_for(const json_t *params, struct heap_demand demand);
struct engine_options engine_options_for(const json_t *params);

/* A plan for a young pause. */
struct plan plan_for(const json_t *params);

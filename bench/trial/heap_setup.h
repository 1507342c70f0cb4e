/* A case's parameters as a heap and a plan, for the benchmarks that run real pauses. */
#pragma once

#include "model/benchmark.h"
#include "model/common_parameters.h"
#include "pause/collector.h"
#include "trial/engine_parameters.h"
#include "trial/pins.h"
#include "trial/release.h"

extern const struct parameter heap_parameter, initial_heap_parameter, plab_size_parameter,
    tenuring_parameter, fail_rate_parameter, merge_parameter, card_tables_parameter,
    young_card_set_parameter;

bool wants_two_card_tables(const struct params *params);

/* The choices of `merge`. Only the benchmark merge-pss has a use for the last. */
enum merge_choice { MERGE_SERIAL, MERGE_PARALLEL, MERGE_COPY_FORWARD };

/* The settings that every such benchmark ends its defaults with. */
/* clang-format off */
#define HEAP_SETTINGS(region_size) SIZED_HEAP_SETTINGS("auto", region_size)
#define SIZED_HEAP_SETTINGS(heap, region_size) TENURED_HEAP_SETTINGS(heap, region_size, "15")
#define TENURED_HEAP_SETTINGS(heap, region_size, tenuring) \
    {&memory_parameter, "local"},                          \
    {&pages_parameter, "huge"},                            \
    {&heap_parameter, heap},                               \
    {&region_size_parameter, region_size},                 \
    {&plab_size_parameter, "auto"},                        \
    {&terminator_parameter, "auto"},                       \
    {&merge_parameter, "auto"},                            \
    {&tenuring_parameter, tenuring},                       \
    {&fail_rate_parameter, "auto"},                        \
    {&pinned_share_parameter, "auto"},                     \
    {&seed_parameter, "1"}
/* clang-format on */

/* What a case puts in the heap. Without --heap, the heap is sized from this. */
struct heap_demand {
    uint64_t mutator_bytes;      /* young, when a pause starts */
    uint64_t survivor_bytes;     /* copied out of those */
    uint64_t old_bytes;          /* old, when a pause starts */
    uint64_t old_survivor_bytes; /* copied out of those */
    uint64_t humongous_bytes;    /* whole regions, beside all those; no pause copies them */
    uint64_t outside_bytes;      /* that the case keeps beside the heap */

    uint64_t survivor_space_bytes; /* the plan's limit for one worker; 0 for none */
    unsigned older_ages;           /* that survivors can have, besides the youngest */
    bool follows_a_pause;          /* whose survivor regions it collects, unused buffers and all */
    bool has_eden_on_each_node;    /* a region, however little that holds */
};

/* Takes `count` arrays of references out of the young and surviving bytes, if they are humongous.
 */
void set_humongous_apart(struct heap_demand *demand, const struct params *params, uint64_t length,
                         uint64_t count);

/* The trial's whole memory: the heap, its side tables, the workers' states and the verifier. */
uint64_t process_bytes_for(const struct params *params, struct heap_demand demand,
                           const struct topology *topology);

/* A benchmark's resolve(), as far as the heap and the engine go. */
bool resolve_heap(struct params *params, struct heap_demand demand, const struct machine *machine,
                  struct evac_error *error);

struct heap_config heap_config_for(const struct params *params, struct heap_demand demand,
                                   const struct topology *topology);

/* A plan for a young pause. */
struct plan plan_for(const struct params *params);

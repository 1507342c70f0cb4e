/* A heap with its pool and collector, and short ways to fill it. */
#pragma once

#include "heap/allocate.h"
#include "heap/cards.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "heap/verify.h"
#include "pause/verifier.h"

/* Zeros give g1 on one worker, and 4 MiB in regions of 64 KiB, laid out wide. */
struct rig_config {
    const struct engine_type *engine;
    unsigned workers;
    enum placement placement;
    const char *synthetic_topology;
    struct heap_config heap;
    struct engine_options options;
};

struct rig {
    struct topology *topology;
    struct pool *pool;
    struct heap *heap;
    struct collector *collector;
    uint32_t node_class; /* two references: 32, 24 or 16 bytes, by layout */
};

struct rig rig_open(struct rig_config config);
void rig_close(struct rig *rig);

struct object *rig_new(struct rig *rig, uint32_t class_index, uint32_t length);
struct object *rig_node(struct rig *rig, struct object *left, struct object *right);
struct object *rig_old_node(struct rig *rig, struct object *left, struct object *right);
struct object *rig_list(struct rig *rig, size_t nodes);
struct object *rig_tree(struct rig *rig, unsigned depth);
struct slot *rig_slot(const struct rig *rig, const struct object *holder, size_t index);
struct object *rig_load(const struct rig *rig, const struct object *holder, size_t index);
void rig_store(struct rig *rig, struct object *holder, size_t index, struct object *target);
/* Without the barriers. */
void rig_store_raw(struct rig *rig, struct object *holder, size_t index, struct object *target);
size_t rig_node_bytes(const struct rig *rig);
size_t rig_add_root(struct rig *rig, struct object *target);
struct object *rig_root(const struct rig *rig, size_t index);

/* Runs a pause, verifies the heap and the books, and returns the record's values. */
const uint64_t *rig_pause(struct rig *rig, const struct plan *plan);
const uint64_t *rig_young_pause(struct rig *rig);

#define for_each_engine(engine) \
    for (size_t engine##_index = 0; ((engine) = engine_at(engine##_index)); engine##_index++)

#define for_each_layout(kind) for (enum layout_kind kind = 0; (kind) < LAYOUT_KINDS; (kind)++)

/* Runs a list of cmocka tests once for each layout. Each test's state starts as the layout. */
#define run_tests_in_each_layout(tests) rig_run_tests(tests, COUNT_OF(tests))
struct CMUnitTest;
int rig_run_tests(const struct CMUnitTest *tests, size_t count);

static inline enum layout_kind layout_of_test(void **state)
{
    return *(const enum layout_kind *)*state;
}

/* Wide, in 1024 bytes. A PLAB holds room for a filler back, and a copy cache does not. */
static inline size_t nodes_per_buffer(const struct engine_type *engine)
{
    return engine == &copy_forward_engine ? 32 : 31;
}

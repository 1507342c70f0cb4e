/* Where copies go on made-up NUMA machines, and how often a worker takes a lock to get there. */
#include "support/rig.h"
#include "support/testing.h"

#define FOUR_NODES "pack:1 numa:4 core:1 pu:1"
#define REGION_BYTES (64 * KIB)

enum { NODES_PER_REGION = 2048 };

static struct rig open_four_nodes(const struct engine_type *engine, size_t heap_bytes)
{
    return rig_open(
        (struct rig_config){engine, 4, PLACEMENT_SCATTER, FOUR_NODES, {.bytes = heap_bytes}});
}

static const uint64_t *pause_at_threshold(struct rig *rig, unsigned tenuring_threshold)
{
    struct plan plan = young_plan();
    plan.tenuring_threshold = tenuring_threshold;
    return rig_pause(rig, &plan);
}

/* The source is a chain with one region on each node, and its head on the last. */
static void each_engine_follows_its_rule(void **state)
{
    const struct engine_type *const engines[] = {&g1_engine, &copy_forward_engine, &tuned_engine};
    for (size_t i = 0; i < 2 * COUNT_OF(engines); i++) {
        const struct engine_type *engine = engines[i / 2];
        bool promotes = i % 2;
        struct rig rig = open_four_nodes(engine, 8 * MIB);
        struct object *head = NULL;
        for (size_t node = 0; node < 4 * (size_t)NODES_PER_REGION; node++)
            head = rig_node(&rig, head, NULL);
        rig_add_root(&rig, head);
        const uint64_t *values = pause_at_threshold(&rig, promotes ? 0 : MAX_AGE);
        assert_int_equal(values[METRIC_SPILLED_ALLOCATIONS], 0);

        uint64_t expected[4] = {0};
        for (unsigned worker = 0; worker < 4; worker++)
            expected[rig.pool->workers[worker].node_index] +=
                rig.collector->times.threads[worker].values[METRIC_COPIED_BYTES];
        for (unsigned node = 0; node < 4; node++) {
            uint64_t copied = rig.collector->destinations.copied_bytes[node];
            if (engine == &tuned_engine)
                assert_int_equal(copied, expected[node]);
            else if (engine == &copy_forward_engine)
                assert_int_equal(copied, node == 3 ? 4 * REGION_BYTES : 0);
            else if (promotes)
                assert_in_range(copied, REGION_BYTES / 4, 2 * REGION_BYTES);
            else
                assert_int_equal(copied, REGION_BYTES);
        }
        rig_close(&rig);
    }
}

/* Each node has 32 regions. The chain takes 12 on each, and wants 48 more on one. */
static void a_full_node_spills_and_that_is_counted(void **state)
{
    struct rig rig = open_four_nodes(&copy_forward_engine, 8 * MIB);
    rig_add_root(&rig, rig_list(&rig, 48 * (size_t)NODES_PER_REGION));
    const uint64_t *values = rig_young_pause(&rig);
    assert_false(rig.collector->record.evacuation_failed);
    assert_true(values[METRIC_SPILLED_ALLOCATIONS] > 0);
    for (unsigned node = 0; node < 4; node++)
        assert_true(rig.collector->destinations.copied_bytes[node] <= 20 * REGION_BYTES);
    rig_close(&rig);
}

static void every_node_retains_its_old_region(void **state)
{
    struct rig rig = rig_open((struct rig_config){
        &g1_engine, 4, PLACEMENT_SCATTER, FOUR_NODES, {.bytes = 8 * MIB}, {.lab_bytes = 1024}});
    for (int pause = 0; pause < 5; pause++) {
        rig_add_root(&rig, rig_list(&rig, 512));
        assert_int_equal(pause_at_threshold(&rig, 0)[METRIC_PROMOTED_BYTES], 16 * KIB);
        assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), 4);
    }
    rig_close(&rig);
}

static void old_space_is_full_only_when_every_node_is(void **state)
{
    struct rig rig = open_four_nodes(NULL, 8 * MIB);
    struct destinations *destinations = &rig.collector->destinations;
    destinations_open(destinations, 0);
    size_t bytes = destinations_allocate(destinations, SPACE_OLD, 1, KIB, KIB).bytes;
    for (struct extent piece;
         (piece = destinations_allocate(destinations, SPACE_OLD, 0, KIB, KIB)).start;)
        bytes += piece.bytes;
    destinations_gather(destinations);
    assert_int_equal(bytes, 8 * MIB);
    assert_int_equal(destinations->spills, 6 * MIB / KIB - 1);
    assert_int_equal(destinations_close(destinations), 8 * MIB);
    rig_close(&rig);
}

static void take_buffers(void *context, unsigned worker)
{
    struct rig *rig = context;
    for (unsigned i = 0; i < 16; i++) {
        struct extent piece = destinations_allocate(&rig->collector->destinations, i % SPACE_COUNT,
                                                    worker % 8, 4 * KIB, 4 * KIB);
        heap_fill(rig->heap, piece.start, piece.bytes);
    }
}

/* The holder of a lock has pages to touch, so that others find the region full meanwhile. */
static void workers_that_meet_at_a_full_region_lock_it_once(void **state)
{
    struct rig rig = rig_open(
        (struct rig_config){NULL, 256, PLACEMENT_SCATTER, "pack:1 numa:8 core:1 pu:1",
                            .heap = {.bytes = 32 * MIB, .initial_bytes = 8 * REGION_BYTES}});
    struct destinations *destinations = &rig.collector->destinations;
    destinations_open(destinations, UINT32_MAX);
    pool_run(rig.pool, take_buffers, &rig);
    destinations_gather(destinations);
    assert_int_equal(destinations_close(destinations), 16 * MIB);
    assert_int_equal(destinations->lock_acquisitions, 16 * MIB / REGION_BYTES);
    assert_int_equal(heap_capacity_regions(rig.heap), 16 * MIB / REGION_BYTES);
    struct evac_error error;
    assert_succeeds(heap_verify_structure(rig.heap, &error), error);
    rig_close(&rig);
}

static void locks_grow_no_faster_than_regions(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open(
            (struct rig_config){engine, 256, PLACEMENT_SCATTER, "pack:1 numa:8 core:1 pu:1",
                                .heap.bytes = 32 * MIB, .options.lab_bytes = 2 * KIB});
        for (unsigned depth = 6; depth <= 9; depth += 3) {
            heap_reset(rig.heap);
            for (unsigned root = 0; root < 256; root++)
                rig_add_root(&rig, rig_tree(&rig, depth));
            const uint64_t *values = rig_young_pause(&rig);
            assert_int_equal(values[METRIC_REGION_LOCK_ACQUISITIONS],
                             heap_count_regions(rig.heap, REGION_SURVIVOR));
            assert_true(values[METRIC_LAB_REFILLS] > 8 * values[METRIC_REGION_LOCK_ACQUISITIONS]);
        }
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_engine_follows_its_rule),
        cmocka_unit_test(a_full_node_spills_and_that_is_counted),
        cmocka_unit_test(every_node_retains_its_old_region),
        cmocka_unit_test(old_space_is_full_only_when_every_node_is),
        cmocka_unit_test(workers_that_meet_at_a_full_region_lock_it_once),
        cmocka_unit_test(locks_grow_no_faster_than_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

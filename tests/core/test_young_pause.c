/* Small heaps whose outcome is worked out by hand, on every engine. */
#include "support/rig.h"
#include "support/testing.h"

#include "scenes/shape.h"

static void shapes_verify_on_every_engine(void **state)
{
    static const unsigned worker_counts[] = {1, 2, 8};
    const struct engine_type *engine;
    for_each_engine (engine) {
        for (size_t w = 0; w < COUNT_OF(worker_counts); w++) {
            struct rig rig = rig_open((struct rig_config){
                engine, worker_counts[w], .heap = {.bytes = 24 * MIB, .region_bytes = 2 * MIB}});
            struct classes classes;
            assert_true(define_classes(rig.heap, &classes));
            for (size_t s = 0; shape_at(s); s++) {
                struct builder builder = {.heap = rig.heap, .classes = classes, .random = {s}};
                heap_reset(rig.heap);
                build_shape(&builder, shape_at(s), 3 * MIB / 2);
                assert_in_range(builder.allocated_bytes, 3 * MIB / 2 - 1100, 3 * MIB / 2);
                assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_BYTES],
                                 builder.allocated_bytes);
            }
            rig_close(&rig);
        }
    }
}

static void objects_age_and_are_promoted(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, 2});
        struct plan plan = young_plan();
        plan.tenuring_threshold = 3;
        rig_add_root(&rig, rig_tree(&rig, 7));
        rig_list(&rig, 500); /* garbage */
        for (unsigned age = 1; age <= 3; age++) {
            const uint64_t *values = rig_pause(&rig, &plan);
            assert_int_equal(values[METRIC_COPIED_OBJECTS], 127);
            assert_int_equal(values[METRIC_SCANNED_SLOTS], 254);
            assert_int_equal(values[METRIC_PROMOTED_BYTES], 0);
            assert_int_equal(mark_age(object_mark(rig_root(&rig, 0))), age);
            assert_int_equal(rig.collector->merge.sums.age_bytes[age], 127 * 32);
            assert_int_equal(rig.collector->merge.sums.age_bytes[age - 1], 0);
        }
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_PROMOTED_BYTES], 127 * 32);
        assert_int_equal(region_of(rig.heap, rig_root(&rig, 0))->kind, REGION_OLD);
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_COPIED_BYTES], 0);
        rig_close(&rig);
    }
}

static void survivors_are_counted_by_region(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        for (int parallel = 0; parallel <= 1; parallel++) {
            struct rig rig = rig_open((struct rig_config){engine, 3});
            for (size_t region = 0; region < 5; region++) { /* 2048 nodes fill one */
                rig_add_root(&rig, rig_list(&rig, 100 * region));
                rig_list(&rig, 2048 - 100 * region);
            }
            struct plan plan = young_plan();
            plan.merge = parallel ? MERGE_MODE_PARALLEL : MERGE_MODE_SERIAL;
            const uint64_t *values = rig_pause(&rig, &plan);
            assert_int_equal(values[METRIC_EDEN_REGIONS], 5);
            assert_int_equal(values[METRIC_REGIONS_FREED], 5);
            assert_int_equal(values[METRIC_COLLECTION_SET_USED_BEFORE_BYTES], 5 * 64 * KIB);
            for (size_t region = 0; region < 5; region++)
                assert_int_equal(rig.collector->survival[region].bytes, 100 * region * 32);
            rig_close(&rig);
        }
    }
}

/* A PLAB of 1024 bytes holds 31 nodes, and wastes 32 bytes. Copy-forward discards its last tail. */
static void the_ledger_has_each_kind_of_waste(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, .options.lab_bytes = 1024});
        rig_add_root(&rig, rig_list(&rig, 100));
        const uint64_t *values = rig_young_pause(&rig);
        assert_int_equal(values[METRIC_USED_BYTES], 4 * 1024);
        bool has_plabs = nodes_per_buffer(engine) == 31;
        assert_int_equal(values[METRIC_LAB_WASTE_BYTES], has_plabs ? 3 * 32 : 1024 - 4 * 32);
        assert_int_equal(values[METRIC_LAB_UNUSED_BYTES], has_plabs ? 1024 - 7 * 32 : 0);

        /* Two of these fit a region, so the third leaves the first region's end behind. */
        heap_reset(rig.heap);
        for (int i = 0; i < 3; i++)
            rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, 24 * KIB - 16));
        values = rig_young_pause(&rig);
        assert_int_equal(values[METRIC_DIRECT_ALLOCATED_BYTES], 72 * KIB);
        assert_int_equal(values[METRIC_REGION_END_WASTE_BYTES], 16 * KIB);
        assert_int_equal(values[METRIC_ALLOCATION_REGIONS], 2);
        rig_close(&rig);
    }
}

static void what_the_survivor_space_cannot_hold_is_promoted(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, .options.lab_bytes = 1024});
        struct plan plan = young_plan();
        plan.max_survivor_regions = 1;
        rig_add_root(&rig, rig_list(&rig, 3000));
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_PROMOTED_BYTES],
                         (3000 - 64 * nodes_per_buffer(engine)) * 32);
        assert_int_equal(heap_count_regions(rig.heap, REGION_SURVIVOR), 1);
        assert_int_equal(region_used_bytes(rig.heap->old) % CARD_BYTES, 0);
        rig_close(&rig);
    }
}

static void only_unreferenced_primitive_humongous_arrays_are_reclaimed(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, 2});
        struct object *arrays[6];
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            arrays[i] = rig_new(&rig, CLASS_BYTE_ARRAY, 100 * KIB);
        rig_new(&rig, CLASS_REFERENCE_ARRAY, 5000);
        rig_add_root(&rig, arrays[0]);
        rig_add_root(&rig, rig_node(&rig, arrays[1], NULL));
        struct object *old = rig_old_node(&rig, arrays[2], NULL);
        assert_true(heap_add_code(rig.heap, &arrays[3], 1));
        rig_node(&rig, arrays[4], NULL); /* dead, so it keeps nothing */

        const uint64_t *values = rig_young_pause(&rig);
        assert_int_equal(values[METRIC_HUMONGOUS_OBJECTS], 7);
        assert_int_equal(values[METRIC_HUMONGOUS_CANDIDATES], 5);
        assert_int_equal(values[METRIC_EAGER_RECLAIMED_BYTES], 2 * 128 * KIB);
        assert_ptr_equal(rig_root(&rig, 0), arrays[0]);

        heap_refine(rig.heap, 0);
        assert_int_equal(rig_young_pause(&rig)[METRIC_EAGER_RECLAIMED_BYTES], 0);
        heap_store(rig.heap, slot_of_object(&rig.heap->view, old, 0), NULL);
        assert_int_equal(rig_young_pause(&rig)[METRIC_EAGER_RECLAIMED_BYTES], 128 * KIB);
        rig_close(&rig);
    }
}

static void copied_bytes_are_split_by_source_node(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open(
            (struct rig_config){engine, 2, PLACEMENT_SCATTER, "package:2 numa:1 core:2 pu:1"});
        assert_int_equal(rig.heap->partition_count, 2);
        rig_add_root(&rig, rig_list(&rig, 3 * 2048)); /* on nodes 0, 1 and 0 */
        const uint64_t *values = rig_young_pause(&rig);
        const struct merge *merge = &rig.collector->merge;
        assert_int_equal(merged_copied_bytes(merge, 0, 0) + merged_copied_bytes(merge, 1, 0),
                         128 * KIB);
        assert_int_equal(merged_copied_bytes(merge, 0, 1) + merged_copied_bytes(merge, 1, 1),
                         64 * KIB);
        assert_int_equal(values[METRIC_REMOTE_COPIED_BYTES],
                         merged_copied_bytes(merge, 0, 1) + merged_copied_bytes(merge, 1, 0));
        assert_int_equal(values[METRIC_REMOTE_STEALS], values[METRIC_STEALS]);
        rig_close(&rig);
    }
}

static void g1_keeps_survivors_on_their_node(void **state)
{
    struct rig rig = rig_open(
        (struct rig_config){&g1_engine, 2, PLACEMENT_SCATTER, "package:2 numa:1 core:2 pu:1"});
    for (int region = 0; region < 2; region++)
        rig_add_root(&rig, rig_list(&rig, 2048));
    rig_young_pause(&rig);
    for (unsigned partition = 0; partition < 2; partition++)
        assert_int_equal(view_summary(&rig.heap->view, rig_root(&rig, partition))->partition,
                         partition);
    rig_close(&rig);
}

/* Chunks of 50 until at most 100 are left: 18, and then the last 100 in one. */
static void g1_scans_long_arrays_in_chunks(void **state)
{
    struct rig rig = rig_open((struct rig_config){&g1_engine, .options.deque_cells = 8});
    struct object *array = rig_new(&rig, CLASS_REFERENCE_ARRAY, 1000);
    for (size_t i = 0; i < 1000; i++)
        heap_store(rig.heap, slot_of_object(&rig.heap->view, array, i), rig_node(&rig, NULL, NULL));
    rig_add_root(&rig, array);
    rig_young_pause(&rig);
    assert_int_equal(rig.collector->merge.sums.engine_counters[0], 19);
    assert_true(rig.collector->merge.sums.engine_counters[1] > 0); /* a chunk overflows six cells */
    rig_close(&rig);
}

/* Buffers of 8 KiB are too small for them, so the first is placed directly; 16 KiB will do. */
static void tuned_buffers_grow_to_take_middling_objects(void **state)
{
    struct rig rig = rig_open((struct rig_config){&tuned_engine, .heap.region_bytes = MIB});
    for (int i = 0; i < 500; i++)
        rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, KIB - 16));
    assert_int_equal(rig_young_pause(&rig)[METRIC_DIRECT_ALLOCATED_BYTES], KIB);
    rig_close(&rig);
}

/* Where copies go on made-up NUMA machines, and how often a worker takes a lock to get there. */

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

static void g1_retains_one_old_region_for_all_nodes(void **state)
{
    struct rig rig = rig_open((struct rig_config){
        &g1_engine, 4, PLACEMENT_SCATTER, FOUR_NODES, {.bytes = 8 * MIB}, {.lab_bytes = 1024}});
    for (int pause = 0; pause < 3; pause++) {
        rig_add_root(&rig, rig_list(&rig, 512));
        assert_int_equal(pause_at_threshold(&rig, 0)[METRIC_PROMOTED_BYTES], 16 * KIB);
        assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), 1);
    }
    rig_close(&rig);
}

/* The second time, three nodes are full, so that all four old regions lie on the last. */
static void every_node_retains_its_old_region(void **state)
{
    for (unsigned full_nodes = 0; full_nodes <= 3; full_nodes += 3) {
        struct rig rig = open_four_nodes(&tuned_engine, 32 * MIB);
        for (unsigned node = 0; node < full_nodes; node++)
            while (rig.heap->partitions[node].free_regions > 0)
                region_take(rig.heap, REGION_EDEN, node);
        struct destinations *destinations = &rig.collector->destinations;
        for (int pause = 0; pause < 3; pause++) {
            destinations_open(destinations, 0);
            for (unsigned node = 0; node < 4; node++)
                assert_non_null(
                    destinations_allocate(destinations, SPACE_OLD, node, KIB, KIB).start);
            destinations_gather(destinations);
            assert_int_equal(destinations_close(destinations), 4 * KIB);
            assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), 4);
        }
        rig_close(&rig);
    }
}

static void old_space_is_full_only_when_every_node_is(void **state)
{
    struct rig rig = open_four_nodes(&tuned_engine, 8 * MIB);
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
        cmocka_unit_test(shapes_verify_on_every_engine),
        cmocka_unit_test(objects_age_and_are_promoted),
        cmocka_unit_test(survivors_are_counted_by_region),
        cmocka_unit_test(the_ledger_has_each_kind_of_waste),
        cmocka_unit_test(what_the_survivor_space_cannot_hold_is_promoted),
        cmocka_unit_test(only_unreferenced_primitive_humongous_arrays_are_reclaimed),
        cmocka_unit_test(copied_bytes_are_split_by_source_node),
        cmocka_unit_test(g1_keeps_survivors_on_their_node),
        cmocka_unit_test(g1_scans_long_arrays_in_chunks),
        cmocka_unit_test(tuned_buffers_grow_to_take_middling_objects),
        cmocka_unit_test(each_engine_follows_its_rule),
        cmocka_unit_test(a_full_node_spills_and_that_is_counted),
        cmocka_unit_test(g1_retains_one_old_region_for_all_nodes),
        cmocka_unit_test(every_node_retains_its_old_region),
        cmocka_unit_test(old_space_is_full_only_when_every_node_is),
        cmocka_unit_test(workers_that_meet_at_a_full_region_lock_it_once),
        cmocka_unit_test(locks_grow_no_faster_than_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

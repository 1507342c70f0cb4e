/* Cards, optional increments, other roots and failure, on heaps small enough to count by hand. */
#include "support/rig.h"
#include "support/testing.h"

enum { NODES_PER_CARD = CARD_BYTES / 32, NODES_PER_REGION = 64 * 1024 / 32 };

/* Old nodes, which fill whole regions in order. Free it. */
static struct object **old_nodes(struct rig *rig, size_t regions)
{
    struct object **nodes = calloc(regions * NODES_PER_REGION, sizeof(struct object *));
    for (size_t i = 0; i < regions * NODES_PER_REGION; i++)
        nodes[i] = rig_old_node(rig, NULL, NULL);
    return nodes;
}

static void link_old(struct rig *rig, struct object *holder, struct object *target)
{
    rig_store(rig, holder, 0, target);
}

static void logged_and_refined_cards_are_scanned_once_and_redirtied(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, 2});
        struct object **old = old_nodes(&rig, 2);
        for (size_t card = 0; card < 3; card++)
            link_old(&rig, old[card * NODES_PER_CARD], rig_list(&rig, 10));
        heap_refine(rig.heap, 0);
        link_old(&rig, old[2 * NODES_PER_CARD + 1],
                 rig_list(&rig, 10)); /* refined, and dirty again */
        link_old(&rig, old[NODES_PER_REGION], rig_list(&rig, 10));
        link_old(&rig, old[NODES_PER_REGION + 5 * NODES_PER_CARD],
                 old[0]); /* into an untracked region */

        const uint64_t *values = rig_young_pause(&rig);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 50);
        assert_int_equal(values[METRIC_REMEMBERED_CARDS], 2);
        assert_int_equal(values[METRIC_LOGGED_CARDS], 3);
        assert_int_equal(values[METRIC_SCANNED_CARDS], 5);
        assert_int_equal(values[METRIC_SCANNED_BLOCKS], 3);
        assert_int_equal(values[METRIC_CLAIMED_CHUNKS], 2);
        assert_int_equal(values[METRIC_SKIPPED_CARDS], values[METRIC_CLAIMED_CARDS] - 5);
        assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_CARDS], 4);

        struct plan promote = young_plan();
        promote.tenuring_threshold = 0;
        assert_int_equal(rig_pause(&rig, &promote)[METRIC_REDIRTIED_CARDS], 0);
        assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_CARDS], 0);
        free(old);
        rig_close(&rig);
    }
}

static void without_redirtying_the_verifier_fails(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, 2});
        struct evac_error error;
        struct plan plan = young_plan();
        rig_add_root(&rig, rig_old_node(&rig, rig_list(&rig, 3), NULL));
        assert_succeeds(collector_pause(rig.collector, &plan, &error), error);
        assert_succeeds(heap_verify_structure(rig.heap, &error), error);
        assert_int_equal(rig.collector->record.values[METRIC_REDIRTIED_CARDS], 1);
        /* Undo that phase: clean the card, and leave it in the log. */
        rig.heap->cards[card_of(rig.heap, rig_slot(&rig, rig_root(&rig, 0), 0))] = CARD_CLEAN;
        assert_false(heap_verify_structure(rig.heap, &error));
        assert_contains(error.message, "has no card and no remembered-set entry");
        rig_close(&rig);
    }
}

static size_t grant_two_increments(void *context, size_t done, uint64_t elapsed_ns)
{
    return done < 2 ? 1 : 0;
}

/* Region 0 stays; 1 is initial; 2, 3 and 4 are optional, and 4 is never granted. */
static void optional_increments_keep_their_own_statistics(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, 2});
        struct object **old = old_nodes(&rig, 5), *first[5];
        struct region *regions[5];
        for (size_t i = 0; i < 5; i++)
            regions[i] = region_of(rig.heap, first[i] = old[i * NODES_PER_REGION]);
        link_old(&rig, first[0], first[1]);
        link_old(&rig, first[1], first[2]); /* found while copying region 1 */
        link_old(&rig, first[2], first[4]);
        link_old(&rig, old[100], first[3]); /* on a card that only region 3 remembers */
        rig_add_root(&rig, first[0]);
        rig_add_root(&rig, old[2 * NODES_PER_REGION + 1]); /* a root into an optional region */
        heap_refine(rig.heap, 0);
        heap_track_regions(rig.heap, regions + 1, 4);

        struct plan plan = young_plan();
        plan.old_regions = regions + 1;
        plan.initial_count = 1;
        plan.optional_count = 3;
        plan.grant = grant_two_increments;
        const uint64_t *values = rig_pause(&rig, &plan);
        assert_int_equal(rig.collector->record.kind, PAUSE_MIXED);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 4);
        assert_int_equal(values[METRIC_OPTIONAL_INCREMENTS], 2);
        assert_int_equal(values[METRIC_REGIONS_FREED], 3);
        assert_int_equal(values[METRIC_SCANNED_CARDS], 1);
        assert_int_equal(values[METRIC_OPTIONAL_SCANNED_CARDS], 1);
        assert_int_equal(values[METRIC_OPTIONAL_SCANNED_REFS], 2);
        assert_true(values[METRIC_OPTIONAL_USED_MEMORY_BYTES] >= 2 * sizeof(void *));
        assert_true(values[METRIC_OPTIONAL_TERMINATION_ATTEMPTS] >= 4);
        assert_int_equal(regions[4]->kind, REGION_OLD);

        /* The abandoned region can be collected later, on the cards that this pause logged. */
        plan = young_plan();
        plan.old_regions = regions + 4;
        plan.initial_count = 1;
        values = rig_pause(&rig, &plan);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 1);
        assert_int_equal(values[METRIC_OPTIONAL_OBJECT_COPY_NS], NOT_MEASURED);
        free(old);
        rig_close(&rig);
    }
}

static void a_senseless_plan_is_refused_with_the_heap_untouched(void **state)
{
    struct rig rig = rig_open((struct rig_config){0});
    struct evac_error error;
    rig_add_root(&rig, rig_old_node(&rig, rig_list(&rig, 3), NULL));
    struct region *twice[] = {rig.heap->old, rig.heap->old};
    struct plan plan = young_plan();
    plan.old_regions = twice;
    plan.initial_count = 1;
    assert_false(collector_pause(rig.collector, &plan, &error));
    assert_contains(error.message, "untracked");
    heap_track_regions(rig.heap, twice, 1);
    plan.initial_count = 2;
    assert_false(collector_pause(rig.collector, &plan, &error));
    plan.initial_count = 1;
    assert_int_equal(rig_pause(&rig, &plan)[METRIC_COPIED_OBJECTS], 4);
    rig_close(&rig);
}

static void weak_references_follow_the_living_and_lose_the_dead(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        for_each_layout (kind) {
            struct rig rig = rig_open((struct rig_config){engine, 2, .heap.layout = kind});
            struct object *referents[] = {rig_list(&rig, 2), rig_list(&rig, 5),
                                          rig_old_node(&rig, NULL, NULL)};
            for (size_t i = 0; i < COUNT_OF(referents); i++) {
                struct object *reference = rig_new(&rig, CLASS_WEAK_REFERENCE, 0);
                rig_store(&rig, reference, 0, referents[i]);
                rig_add_root(&rig, reference);
                assert_true(root_set_add(&rig.heap->weak_roots, referents[i]));
            }
            size_t strong = rig_add_root(&rig, referents[0]);

            const uint64_t *values = rig_young_pause(&rig);
            assert_int_equal(values[METRIC_COPIED_OBJECTS], 3 + 2);
            assert_int_equal(values[METRIC_DISCOVERED_REFERENCES], 2);
            assert_int_equal(values[METRIC_DEAD_WEAK_ROOTS], 1);
            struct object *expected[] = {rig_root(&rig, strong), NULL, referents[2]};
            for (size_t i = 0; i < COUNT_OF(expected); i++) {
                assert_ptr_equal(rig_load(&rig, rig_root(&rig, i), 0), expected[i]);
                assert_ptr_equal(root_load(&rig.heap->weak_roots, i), expected[i]);
            }
            assert_int_equal(rig.heap->cleared_references.count, 1);
            assert_ptr_equal(root_load(&rig.heap->cleared_references, 0), rig_root(&rig, 1));
            rig_close(&rig);
        }
    }
}

static void code_roots_move_with_their_targets(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        for_each_layout (kind) {
            struct rig rig = rig_open((struct rig_config){engine, 2, .heap.layout = kind});
            struct object *targets[] = {rig_list(&rig, 4), rig_old_node(&rig, NULL, NULL),
                                        rig_list(&rig, 3)};
            assert_true(heap_add_code(rig.heap, targets, COUNT_OF(targets)));
            const struct code_blob *blob = rig.heap->code_blobs.items[0];
            struct layout layout = rig.heap->view.layout;
            for (int pause = 0; pause < 3; pause++) {
                assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_OBJECTS], 7);
                struct object *moved = slot_load(layout, code_slot(layout, blob, 0));
                assert_int_equal(region_of(rig.heap, moved)->code_roots.count, 1);
                assert_int_equal(region_of(rig.heap, targets[1])->code_roots.count, 1);
            }
            rig_close(&rig);
        }
    }
}

static void a_heap_that_is_really_full_keeps_its_objects_in_place(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open(
            (struct rig_config){engine, .heap.bytes = 4 * 64 * KIB, .options.lab_bytes = 1024});
        struct object *head = rig_list(&rig, 3 * NODES_PER_REGION), *tail = head;
        while (rig_load(&rig, tail, 0))
            tail = rig_load(&rig, tail, 0);
        object_set_hash(tail, 77);
        rig_add_root(&rig, head);

        /* One region is free: 64 buffers, which hold all or nearly all of the newest region. */
        const uint64_t *values = rig_young_pause(&rig);
        assert_true(rig.collector->record.evacuation_failed);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 64 * nodes_per_buffer(engine));
        assert_int_equal(values[METRIC_FAILED_OBJECTS],
                         3 * NODES_PER_REGION - 64 * nodes_per_buffer(engine));
        size_t kept = nodes_per_buffer(engine) == 32 ? 2 : 3;
        assert_int_equal(values[METRIC_FAILED_REGIONS], kept);
        assert_int_equal(values[METRIC_COLLECTION_SET_USED_AFTER_BYTES], kept * 64 * KIB);
        assert_int_equal(object_mark(tail) >> MARK_HASH_SHIFT, 77);
        assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), kept);
        assert_int_equal(rig_young_pause(&rig)[METRIC_FAILED_OBJECTS], kept == 3 ? 64 * 31 : 0);
        rig_close(&rig);
    }
}

static void failures_are_injected_at_the_chosen_rate(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        static const struct {
            double rate;
            uint64_t least, most; /* of 20000; five deviations either way */
        } rows[] = {{0.1, 1788, 2212}, {1, 20000, 20000}};
        /* The first failure aborts copy-forward, whatever the rate. */
        for (size_t i = engine == &copy_forward_engine; i < COUNT_OF(rows); i++) {
            struct rig rig = rig_open((struct rig_config){engine});
            struct plan plan = young_plan();
            plan.fail_rate = rows[i].rate;
            rig_add_root(&rig, rig_list(&rig, 20000));
            const uint64_t *values = rig_pause(&rig, &plan);
            assert_in_range(values[METRIC_FAILED_OBJECTS], rows[i].least, rows[i].most);
            assert_int_equal(values[METRIC_FAILED_OBJECTS] + values[METRIC_COPIED_OBJECTS], 20000);
            rig_close(&rig);
        }
    }
}

static void the_heap_expands_during_a_pause(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open((struct rig_config){engine, .heap.initial_bytes = 3 * 64 * KIB,
                                                      .options.lab_bytes = 1024});
        rig_add_root(&rig,
                     rig_list(&rig, 2 * NODES_PER_REGION + 1)); /* three regions, twice over */
        assert_int_equal(rig_young_pause(&rig)[METRIC_HEAP_EXPANDED_BYTES], 3 * 64 * KIB);
        assert_false(rig.collector->record.evacuation_failed);
        rig_close(&rig);
    }
}

static void split_memory_keeps_the_generations_apart(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        /* Node 1 has memory near the CPUs and none of its own, as on a CXL card. */
        struct rig rig = rig_open((struct rig_config){
            engine, 2, .synthetic_topology = "package:1 [numa] [numa] core:2 pu:1",
            .heap = {.old_bytes = MIB, .old_node = 1}});
        assert_int_equal(rig.topology->cpu_nodes.count, 1);
        struct plan plan = young_plan();
        plan.tenuring_threshold = 1;
        rig_add_root(&rig, rig_list(&rig, 100));
        rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, 100 * KIB));
        for (int node = 0; node <= 1; node++) {
            rig_pause(&rig, &plan);
            unsigned partition = view_summary(&rig.heap->view, rig_root(&rig, 0))->partition;
            assert_int_equal(rig.heap->partitions[partition].node, node);
        }
        assert_int_equal(
            rig.heap->partitions[view_summary(&rig.heap->view, rig_root(&rig, 1))->partition].node,
            1);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logged_and_refined_cards_are_scanned_once_and_redirtied),
        cmocka_unit_test(without_redirtying_the_verifier_fails),
        cmocka_unit_test(optional_increments_keep_their_own_statistics),
        cmocka_unit_test(a_senseless_plan_is_refused_with_the_heap_untouched),
        cmocka_unit_test(weak_references_follow_the_living_and_lose_the_dead),
        cmocka_unit_test(code_roots_move_with_their_targets),
        cmocka_unit_test(a_heap_that_is_really_full_keeps_its_objects_in_place),
        cmocka_unit_test(failures_are_injected_at_the_chosen_rate),
        cmocka_unit_test(the_heap_expands_during_a_pause),
        cmocka_unit_test(split_memory_keeps_the_generations_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

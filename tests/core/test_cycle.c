/* Marking and the full collection, on heaps small enough to know the answer. */
#include "support/rig.h"
#include "support/testing.h"

#include "cycle/compaction.h"

static void finish_cycle(struct marking *marking)
{
    assert_true(marking_finish(marking));
    assert_true(marking_scrub(marking, SIZE_MAX));
    marking_free_dead_regions(marking);
    marking_end(marking);
}

/* The mutator moves a reference from an object that is not yet scanned into one that is. */
static bool survives_being_moved(void **state, bool with_barrier)
{
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout_of_test(state)});
    struct object *moved = rig_old_node(&rig, NULL, NULL), *later = rig_old_node(&rig, moved, NULL);
    struct object *first = rig_old_node(&rig, later, NULL);
    rig_add_root(&rig, first);
    struct marking marking = {rig.heap};
    marking_start(&marking, MARK_OLD);
    assert_false(marking_trace(&marking, 1));
    rig_store(&rig, first, 1, moved);
    if (with_barrier)
        rig_store(&rig, later, 0, NULL);
    else
        rig_store_raw(&rig, later, 0, NULL);
    assert_true(marking_finish(&marking));

    struct evac_error error;
    bool is_sound = heap_verify_structure(rig.heap, &error);
    if (!is_sound)
        assert_contains(error.message, "dead, says marking");
    marking_end(&marking);
    rig_close(&rig);
    return is_sound;
}

static void the_snapshot_barrier_is_needed_and_enough(void **state)
{
    assert_true(survives_being_moved(state, true));
    assert_false(survives_being_moved(state, false));
}

static void marking_counts_the_live_bytes_and_frees_what_has_none(void **state)
{
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout_of_test(state)});
    size_t per_region = rig.heap->region_bytes / rig_node_bytes(&rig);
    struct object *chain = NULL, *dead = NULL;
    for (size_t i = 0; i < 3 * per_region; i++) {
        dead = rig_old_node(&rig, i % 4 == 0 ? chain : dead, NULL);
        chain = i < per_region && i % 4 == 0 ? dead : chain;
    }
    struct region *partly_live = region_of(rig.heap, chain);
    rig_store(&rig, dead, 1, rig_new(&rig, CLASS_REFERENCE_ARRAY, 10000));
    rig_add_root(&rig, rig_node(&rig, chain, NULL));
    rig_young_pause(&rig); /* so the chain hangs from a survivor */

    struct marking marking = {rig.heap};
    marking_start(&marking, MARK_OLD);
    assert_true(marking_finish(&marking));
    assert_int_equal(region_live_bytes(partly_live),
                     ((size_t[]){512 * 32, 683 * 24, 1024 * 16}[layout_of_test(state)]));
    finish_cycle(&marking);
    assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), 1);
    assert_int_equal(heap_count_regions(rig.heap, REGION_HUMONGOUS), 0);
    rig_young_pause(&rig);
    rig_close(&rig);
}

static void remark_clears_weak_references_to_the_dead(void **state)
{
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout_of_test(state)});
    struct object *referents[3], *references[3];
    for (size_t i = 0; i < 3; i++) {
        referents[i] = rig_old_node(&rig, NULL, NULL);
        references[i] = heap_allocate_old(rig.heap, CLASS_WEAK_REFERENCE, 0);
        rig_store(&rig, references[i], 0, referents[i]);
        rig_add_root(&rig, references[i]);
        assert_true(root_set_add(&rig.heap->weak_roots, referents[i]));
    }
    rig_add_root(&rig, referents[0]);
    struct marking marking = {rig.heap};
    marking_start(&marking, MARK_OLD);
    satb_enqueue(rig.heap, referents[1]); /* the mutator has read this one */
    finish_cycle(&marking);
    for (size_t i = 0; i < 3; i++) {
        assert_ptr_equal(rig_load(&rig, references[i], 0), i < 2 ? referents[i] : NULL);
        assert_ptr_equal(root_load(&rig.heap->weak_roots, i), i < 2 ? referents[i] : NULL);
    }
    assert_int_equal(rig.heap->cleared_references.count, 1);
    rig_close(&rig);
}

static void a_full_heap_is_compacted_in_place(void **state)
{
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout_of_test(state)});
    rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, 100000));
    rig_new(&rig, CLASS_BYTE_ARRAY, 100000);
    size_t per_region = rig.heap->region_bytes / rig_node_bytes(&rig);
    struct object *chain = NULL;
    for (uint32_t i = 0; i < 60 * per_region; i++) {
        struct object *node = i % (2 * per_region) < per_region ? rig_node(&rig, chain, NULL)
                                                                : rig_old_node(&rig, chain, NULL);
        object_set_hash(node, i % 5 ? 0 : i);
        chain = i % 3 == 0 ? node : chain;
    }
    rig_add_root(&rig, chain);
    assert_int_equal(heap_count_regions(rig.heap, REGION_FREE), 0);

    struct evac_error error;
    struct verifier verifier = {0};
    assert_succeeds(verifier_before_pause(&verifier, rig.heap, &error), error);
    assert_true(compact_heap(&(struct marking){rig.heap}));
    assert_succeeds(verifier_after_pause(&verifier, rig.collector, PAUSE_FULL, NULL, &error),
                    error);
    assert_int_equal(heap_count_regions(rig.heap, REGION_OLD), 20);
    assert_int_equal(heap_count_regions(rig.heap, REGION_HUMONGOUS), 2);
    verifier_release(&verifier);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_snapshot_barrier_is_needed_and_enough),
        cmocka_unit_test(marking_counts_the_live_bytes_and_frees_what_has_none),
        cmocka_unit_test(remark_clears_weak_references_to_the_dead),
        cmocka_unit_test(a_full_heap_is_compacted_in_place),
    };
    return run_tests_in_each_layout(tests);
}

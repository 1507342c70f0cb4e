/* Self-forwarding by a bit, clean-up by chunks, pinned regions and retained regions. */
#include "support/rig.h"
#include "support/testing.h"

#include "cycle/compaction.h"
#include "cycle/controller.h"
#include "engine/self_forwarding.h"

static struct rig open_with(void **state, const struct engine_type *engine)
{
    return rig_open(
        (struct rig_config){.engine = engine, .workers = 2, .heap.layout = layout_of_test(state)});
}

static struct plan failing_plan(struct failure_handling on_failure)
{
    struct plan plan = young_plan();
    plan.fail_rate = 1;
    plan.on_failure = on_failure;
    return plan;
}

static void a_bit_keeps_the_age_and_saves_no_mark(void **state)
{
    for (int by_bit = 0; by_bit <= 1; by_bit++) {
        struct rig rig = open_with(state, &g1_engine);
        rig_add_root(&rig, rig_list(&rig, 2));
        object_set_hash(rig_root(&rig, 0), 77);
        for (int i = 0; i < 3; i++)
            rig_young_pause(&rig);
        struct object *hashed = rig_root(&rig, 0);
        uint64_t mark = object_mark(hashed);

        struct plan plan = failing_plan((struct failure_handling){.forwards_by_bit = by_bit});
        const uint64_t *values = rig_pause(&rig, &plan);
        bool has_bit = by_bit || layout_of_test(state) == LAYOUT_COMPACT;
        struct object *plain =
            rig_load(&rig, hashed, 0) ? rig_load(&rig, hashed, 0) : rig_load(&rig, hashed, 1);
        assert_int_equal(object_mark(hashed), mark);
        assert_int_equal(mark_age(object_mark(plain)), has_bit ? 3 : 0);
        assert_int_equal(values[METRIC_RESTORE_MARKS_NS] == NOT_MEASURED, has_bit);
        rig_close(&rig);
    }
}

/* A chunk is 4 KiB here, so live arrays and dead gaps both span several. */
static void chunks_leave_one_filler_between_neighbours(void **state)
{
    static const uint32_t dead_then_live[] = {9000, 8, 8, 9000, 13000, 40, 4000, 4000};
    struct rig rig = open_with(state, &g1_engine);
    const struct heap_view *view = &rig.heap->view;
    for (size_t i = 0; i < COUNT_OF(dead_then_live); i += 2) {
        rig_new(&rig, CLASS_BYTE_ARRAY, dead_then_live[i]);
        rig_list(&rig, 3);
        rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, dead_then_live[i + 1]));
    }
    rig_list(&rig, 300);
    const struct region *region = rig.heap->eden;
    struct plan plan = failing_plan((struct failure_handling){.cleans_up_in_chunks = true});
    assert_int_not_equal(rig_pause(&rig, &plan)[METRIC_CLEAR_FAILED_BITMAPS_NS], NOT_MEASURED);

    const char *at = region->bottom;
    for (size_t i = 0; i <= COUNT_OF(dead_then_live); i++) {
        if (i % 2 == 0)
            assert_true(is_filler(view, (const void *)at));
        else
            assert_ptr_equal(at, rig_root(&rig, i / 2));
        at += object_bytes(view, (const void *)at);
    }
    assert_ptr_equal(at, region_top(region));
    rig_close(&rig);
}

static void only_a_pinned_regions_primitive_arrays_stay(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        if (!engine->honours_pins)
            continue;
        struct rig rig = open_with(state, engine);
        struct object *small = rig_new(&rig, CLASS_BYTE_ARRAY, 8);
        struct object *large = rig_new(&rig, CLASS_BYTE_ARRAY, 20000);
        struct object *references = rig_new(&rig, CLASS_REFERENCE_ARRAY, 2);
        rig_add_root(&rig, rig_node(&rig, small, references));
        rig_new(&rig, CLASS_BYTE_ARRAY, 30000); /* dead, and leaves no room for the next */
        struct object *elsewhere = rig_new(&rig, CLASS_BYTE_ARRAY, 30000);
        rig_store(&rig, references, 0, large);
        rig_store(&rig, references, 1, elsewhere);
        region_pin(rig.heap, region_of(rig.heap, small));

        const uint64_t *values = rig_young_pause(&rig);
        assert_ptr_equal(rig_load(&rig, rig_root(&rig, 0), 0), small);
        assert_ptr_equal(rig_load(&rig, rig_load(&rig, rig_root(&rig, 0), 1), 0), large);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 3);
        assert_int_equal(values[METRIC_PINNED_OBJECTS], 2);
        assert_int_equal(values[METRIC_FAILED_REGIONS], 1);
        assert_true(rig.collector->record.evacuation_failed);
        assert_true(record_shows_cost(&rig.collector->record));

        region_pin(rig.heap, rig.heap->young_regions.items[0]);
        struct plan plan = failing_plan((struct failure_handling){0});
        rig_pause(&rig, &plan);
        assert_true(record_allocation_failed(&rig.collector->record));
        rig_close(&rig);
    }
}

static void an_engine_that_ignores_pins_is_refused(void **state)
{
    struct engine_type careless = g1_engine;
    careless.honours_pins = false;
    struct rig rig = open_with(state, &careless);
    region_pin(rig.heap, region_of(rig.heap, rig_new(&rig, CLASS_BYTE_ARRAY, 8)));
    struct plan plan = young_plan();
    struct evac_error error;
    assert_false(collector_pause(rig.collector, &plan, &error));
    assert_contains(error.message, "is pinned");
    rig_close(&rig);
}

static void eager_reclaim_and_compaction_respect_pins(void **state)
{
    struct rig rig = open_with(state, &g1_engine);
    struct region *humongous = region_of(rig.heap, rig_new(&rig, CLASS_BYTE_ARRAY, 100000));
    region_pin(rig.heap, humongous);
    assert_int_equal(rig_young_pause(&rig)[METRIC_EAGER_RECLAIMED_BYTES], 0);

    rig_list(&rig, 100);
    struct object *array = rig_new(&rig, CLASS_BYTE_ARRAY, 100);
    rig_add_root(&rig, array);
    region_pin(rig.heap, region_of(rig.heap, array));
    struct marking marking = {rig.heap};
    struct evac_error error;
    assert_true(compact_heap(&marking));
    assert_succeeds(heap_verify_structure(rig.heap, &error), error);
    assert_ptr_equal(rig_root(&rig, 0), array);
    assert_int_equal(heap_count_regions(rig.heap, REGION_HUMONGOUS), 2);

    region_unpin(rig.heap, humongous);
    region_unpin(rig.heap, region_of(rig.heap, array));
    assert_int_equal(rig_young_pause(&rig)[METRIC_EAGER_RECLAIMED_BYTES], 128 * KIB);
    assert_true(compact_heap(&marking));
    assert_ptr_not_equal(rig_root(&rig, 0), array);
    rig_close(&rig);
}

/* Only an old object refers to the one that fails, and only that one to another old object. */
static void a_retained_region_is_collected_while_marking(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = open_with(state, engine);
        struct object *leaf = rig_old_node(&rig, NULL, NULL), *failed = rig_node(&rig, leaf, NULL);
        struct object *holder = rig_old_node(&rig, failed, NULL);
        rig_add_root(&rig, holder);
        struct plan plan = failing_plan((struct failure_handling){.retains_regions = true});
        rig_pause(&rig, &plan);
        struct region *region = region_of(rig.heap, failed);
        heap_refine(rig.heap, 0);

        struct marking marking = {rig.heap};
        marking_start(&marking, MARK_OLD);
        marking_scan_survivors(&marking);
        plan = young_plan();
        plan.old_regions = &region;
        plan.initial_count = 1;
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_COPIED_OBJECTS], 1);
        assert_int_equal(region->kind, REGION_FREE);
        assert_true(marking_finish(&marking));
        assert_true(is_marked(rig.heap, leaf));
        marking_end(&marking);
        rig_close(&rig);
    }
}

static struct controller *retaining_controller(struct rig *rig)
{
    struct plan plan = young_plan();
    plan.on_failure.retains_regions = true;
    struct policy_config config = {
        .model = &copied_model, .goal_ns = 1e9, .interval_ns = 2e9, .max_tenuring = MAX_AGE};
    struct controller *controller = controller_create(rig->collector, config, &plan);
    assert_has_memory(controller);
    return controller;
}

static const uint64_t *evacuate(struct controller *controller)
{
    struct evac_error error;
    controller->due = PAUSE_YOUNG;
    assert_succeeds(controller_pause(controller, &error), error);
    assert_succeeds(heap_verify_structure(controller->heap, &error), error);
    return controller->record.values;
}

/* Pins a new region that holds two live arrays of this length. */
static struct region *pin_new_region(struct rig *rig, uint32_t length)
{
    for (int i = 0; i < 2; i++)
        rig_add_root(rig, rig_new(rig, CLASS_BYTE_ARRAY, length));
    region_pin(rig->heap, rig->heap->eden);
    return rig->heap->eden;
}

/* 85% of a region is 55,705 bytes. */
static void only_a_sparse_region_is_retained_and_then_freed(void **state)
{
    for (int is_sparse = 0; is_sparse <= 1; is_sparse++) {
        struct rig rig = open_with(state, &g1_engine);
        struct controller *controller = retaining_controller(&rig);
        struct region *region = pin_new_region(&rig, is_sparse ? 27800 : 27900);
        assert_int_equal(evacuate(controller)[METRIC_RETAINED_REGIONS], is_sparse);
        assert_int_equal(summary_of(rig.heap, region)->tracked, is_sparse);
        region_unpin(rig.heap, region);
        assert_int_equal(evacuate(controller)[METRIC_RETAINED_REGIONS_COLLECTED], is_sparse);
        assert_int_equal(controller->record.kind, PAUSE_YOUNG);
        assert_int_equal(region->kind, is_sparse ? REGION_FREE : REGION_OLD);
        controller_destroy(controller);
        rig_close(&rig);
    }
}

static void a_region_that_stays_pinned_is_dropped_at_the_eighth_try(void **state)
{
    struct rig rig = open_with(state, &g1_engine);
    struct controller *controller = retaining_controller(&rig);
    const struct region *region = pin_new_region(&rig, 100);
    evacuate(controller);
    for (int try = 1; try <= 9; try++) {
        const uint64_t *values = evacuate(controller);
        assert_int_equal(values[METRIC_RETAINED_REGIONS_COLLECTED], 0);
        assert_int_equal(values[METRIC_RETAINED_REGIONS_DROPPED], try == 8);
        assert_int_equal(summary_of(rig.heap, region)->tracked, try < 8);
    }
    controller_destroy(controller);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bit_keeps_the_age_and_saves_no_mark),
        cmocka_unit_test(chunks_leave_one_filler_between_neighbours),
        cmocka_unit_test(only_a_pinned_regions_primitive_arrays_stay),
        cmocka_unit_test(an_engine_that_ignores_pins_is_refused),
        cmocka_unit_test(eager_reclaim_and_compaction_respect_pins),
        cmocka_unit_test(a_retained_region_is_collected_while_marking),
        cmocka_unit_test(only_a_sparse_region_is_retained_and_then_freed),
        cmocka_unit_test(a_region_that_stays_pinned_is_dropped_at_the_eighth_try),
    };
    return run_tests_in_each_layout(tests);
}

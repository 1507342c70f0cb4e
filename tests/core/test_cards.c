/* Two card tables and the shared young card set, on heaps whose cards can be counted by hand. */
#include "support/rig.h"
#include "support/testing.h"

#include "cycle/controller.h"
#include "platform/clock.h"

enum { CARDS_PER_REGION = 64 * 1024 / CARD_BYTES, OLD_REGIONS = 3 };

/* Old regions in which each object fills one card. */
struct scene {
    struct rig rig;
    struct heap *heap;
    struct object *old[OLD_REGIONS * CARDS_PER_REGION];
};

static struct scene open_scene(void **state, const struct engine_type *engine,
                               struct heap_config config)
{
    config.layout = layout_of_test(state);
    struct scene scene = {rig_open((struct rig_config){engine, 2, .heap = config})};
    scene.heap = scene.rig.heap;
    struct layout layout = scene.heap->view.layout;
    uint32_t class = heap_define_instance_class(
        scene.heap, 2, (uint32_t)(CARD_BYTES - header_bytes(layout) - 2 * slot_bytes(layout)));
    for (size_t i = 0; i < COUNT_OF(scene.old); i++)
        scene.old[i] = heap_allocate_old(scene.heap, class, 0);
    return scene;
}

static struct scene with_two_tables(void **state, const struct engine_type *engine)
{
    return open_scene(state, engine, (struct heap_config){.two_card_tables = true});
}

static uint8_t *card(const struct scene *scene, uint8_t *table, size_t holder)
{
    return &table[card_of(scene->heap, scene->old[holder])];
}

static void hold_young(struct scene *scene, size_t holder)
{
    rig_store(&scene->rig, scene->old[holder], 0, rig_list(&scene->rig, 1));
}

static struct region *track(struct scene *scene, size_t index)
{
    struct region *region = region_of(scene->heap, scene->old[index * CARDS_PER_REGION]);
    heap_track_regions(scene->heap, &region, 1);
    return region;
}

static void assert_unsound(const struct scene *scene, const char *why)
{
    struct evac_error error;
    assert_false(heap_verify_structure(scene->heap, &error));
    assert_contains(error.message, why);
}

static void the_barrier_only_dirties_clean_cards_even_young_ones(void **state)
{
    struct scene scene = with_two_tables(state, NULL);
    struct heap *heap = scene.heap;
    rig_store(&scene.rig, scene.old[0], 0, NULL);
    rig_store(&scene.rig, scene.old[0], 0, scene.old[1]);
    assert_int_equal(*card(&scene, heap->cards, 0), CARD_CLEAN);
    hold_young(&scene, 0);
    assert_int_equal(*card(&scene, heap->cards, 0), CARD_DIRTY);
    struct object *young = rig_node(&scene.rig, scene.old[0], NULL);
    assert_int_equal(heap->cards[card_of(heap, rig_slot(&scene.rig, young, 0))], CARD_DIRTY);
    assert_int_equal(heap->dirty_cards.card_count, 0);
    assert_int_equal(heap_pending_cards(heap), 1);

    heap_refine(heap, 0);
    hold_young(&scene, 0);
    assert_int_equal(*card(&scene, heap->cards, 0), CARD_TO_YOUNG);
    rig_close(&scene.rig);
}

static void a_sweep_sorts_cards_by_what_they_refer_to(void **state)
{
    struct scene scene = with_two_tables(state, NULL);
    struct heap *heap = scene.heap;
    struct region *tracked = track(&scene, 1);
    hold_young(&scene, 0);
    rig_store(&scene.rig, scene.old[1], 0, scene.old[CARDS_PER_REGION]);
    rig_store(&scene.rig, scene.old[2], 0, scene.old[2 * CARDS_PER_REGION]); /* untracked */
    hold_young(&scene, 3);
    rig_store(&scene.rig, scene.old[3], 1, scene.old[CARDS_PER_REGION]); /* is not reached */

    for (size_t round = 0; round < 2; round++) {
        uint8_t *marked = heap->cards;
        heap_start_sweep(heap);
        assert_ptr_equal(heap->refinement_cards, marked);
        struct swept swept = heap_sweep(heap, SIZE_MAX);
        assert_int_equal(swept.dirty_cards, round == 0 ? 4 : 0);
        assert_int_equal(swept.to_young_cards, round == 0 ? 2 : 0);
        assert_memory_equal(card(&scene, heap->cards, 0),
                            ((uint8_t[]){CARD_TO_YOUNG, CARD_CLEAN, CARD_CLEAN, CARD_TO_YOUNG}), 4);
        assert_int_equal(tracked->remembered.count, 1);
        assert_true(remembered_set_contains(&tracked->remembered, card_of(heap, scene.old[1])));
        assert_int_equal(heap->eden->remembered.count, 0);
    }
    rig_close(&scene.rig);
}

static void a_pause_takes_over_an_unfinished_round_and_marks_the_other_table(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct scene scene = with_two_tables(state, engine);
        struct heap *heap = scene.heap;
        track(&scene, 2);
        for (size_t holder = 0; holder < 10; holder++)
            hold_young(&scene, 20 * holder);
        heap_refine(heap, 6);
        assert_true(heap->is_sweeping);
        hold_young(&scene, 180); /* dirty in both tables */
        rig_store(&scene.rig, scene.old[1], 0, scene.old[2 * CARDS_PER_REGION]);

        uint8_t *other = heap->refinement_cards;
        const uint64_t *values = rig_young_pause(&scene.rig);
        assert_ptr_equal(heap->cards, other);
        assert_int_not_equal(values[METRIC_SWEEP_NS], NOT_MEASURED);
        assert_int_equal(values[METRIC_COPIED_OBJECTS], 10);
        assert_int_equal(values[METRIC_CLAIMED_CARDS], OLD_REGIONS * CARDS_PER_REGION);
        assert_int_equal(values[METRIC_SCANNED_CARDS], 11);
        assert_int_equal(values[METRIC_PENDING_CARDS], 7);
        assert_int_equal(values[METRIC_REMEMBERED_CARDS], 0);
        assert_int_equal(values[METRIC_MARKED_TO_YOUNG_CARDS], 10);
        assert_int_equal(values[METRIC_MARKED_PENDING_CARDS], 1);
        assert_int_equal(values[METRIC_LOG_BUFFERS_NS], NOT_MEASURED);
        assert_int_equal(values[METRIC_REDIRTY_CARDS_NS], NOT_MEASURED);

        struct plan promote = young_plan();
        promote.tenuring_threshold = 0;
        values = rig_pause(&scene.rig, &promote);
        assert_int_equal(values[METRIC_MERGE_REFINEMENT_TABLE_NS], NOT_MEASURED);
        assert_int_equal(values[METRIC_SCANNED_CARDS], 11);
        assert_int_equal(values[METRIC_PENDING_CARDS], 1);
        assert_int_equal(rig_young_pause(&scene.rig)[METRIC_SCANNED_CARDS], 1);
        rig_close(&scene.rig);
    }
}

static size_t grant_one(void *context, size_t done, uint64_t elapsed_ns)
{
    return 1;
}

/* Card 0 is dirty and in the optional region's remembered set. Card 1 is only in that set. */
static void an_optional_increment_scans_no_card_twice(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct scene scene = with_two_tables(state, engine);
        for (size_t holder = 0; holder < 2; holder++)
            rig_store(&scene.rig, scene.old[holder], 1, scene.old[CARDS_PER_REGION + holder]);
        heap_refine(scene.heap, 0);
        struct region *optional = track(&scene, 1);
        hold_young(&scene, 0);
        hold_young(&scene, CARDS_PER_REGION + 5); /* marked again, in a region that is then freed */

        struct plan plan = young_plan();
        plan.old_regions = &optional;
        plan.optional_count = 1;
        plan.grant = grant_one;
        const uint64_t *values = rig_pause(&scene.rig, &plan);
        assert_int_equal(values[METRIC_SCANNED_CARDS], 2);
        assert_int_equal(values[METRIC_OPTIONAL_SCANNED_CARDS], 1);
        assert_int_equal(values[METRIC_PENDING_CARDS], 2);
        assert_int_equal(optional->kind, REGION_FREE);
        rig_close(&scene.rig);
    }
}

static void the_verifier_knows_what_each_table_may_hold(void **state)
{
    struct scene scene = with_two_tables(state, NULL);
    struct heap *heap = scene.heap;
    hold_young(&scene, 0);
    heap_refine(heap, 0);
    const struct {
        uint8_t *card;
        uint8_t value;
        const char *why;
    } faults[] = {
        {card(&scene, heap->cards, 0), CARD_CLEAN, "has no card"},
        {card(&scene, heap->cards, 1), CARD_SCANNED, "of the card table"},
        {card(&scene, heap->cards, 1), CARD_REMEMBERED, "of the card table"},
        {card(&scene, heap->refinement_cards, 1), CARD_DIRTY, "of the refinement table"},
        {&heap->cards[card_of(heap, heap->eden->bottom)], CARD_TO_YOUNG, "of the card table"},
        {&heap->cards[heap->view.bytes / CARD_BYTES - 1], CARD_DIRTY, "of the card table"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        uint8_t right = *faults[i].card;
        *faults[i].card = faults[i].value;
        assert_unsound(&scene, faults[i].why);
        *faults[i].card = right;
    }
    assert_true(remembered_set_add(&heap->eden->remembered, card_of(heap, scene.old[0])));
    assert_unsound(&scene, "no pause reads");
    rig_close(&scene.rig);
}

/* Each of five cards refers into both of two eden regions. */
static void young_regions_that_share_a_set_hold_each_card_once(void **state)
{
    for (int is_shared = 0; is_shared <= 1; is_shared++) {
        struct scene scene =
            open_scene(state, NULL, (struct heap_config){.shares_young_card_set = is_shared});
        struct heap *heap = scene.heap;
        struct object *first = rig_list(&scene.rig, 1), *second = first;
        while (heap->eden_count < 2)
            second = rig_list(&scene.rig, 1);
        for (size_t holder = 0; holder < 5; holder++) {
            rig_store(&scene.rig, scene.old[holder], 0, first);
            rig_store(&scene.rig, scene.old[holder], 1, second);
        }
        heap_refine(heap, 0);
        assert_int_equal(heap->young_card_set.count, is_shared ? 5 : 0);
        assert_int_equal(region_of(heap, first)->remembered.count, is_shared ? 0 : 5);
        assert_int_equal(region_of(heap, second)->remembered.count, is_shared ? 0 : 5);
        assert_int_equal(rig_young_pause(&scene.rig)[METRIC_SCANNED_CARDS], 5);
        assert_int_equal(scene.rig.collector->record.values[METRIC_MERGED_CARDS],
                         is_shared ? 5 : 10);
        assert_int_equal(heap->young_card_set.count, 0);

        heap_refine(heap, 0);
        remembered_set_release(
            is_shared ? &heap->young_card_set
                      : &region_of(heap, rig_load(&scene.rig, scene.old[0], 0))->remembered);
        assert_unsound(&scene, "has no card");
        rig_close(&scene.rig);
    }
}

static struct pause_record scanning(uint64_t pending_cards, uint64_t ns_per_card)
{
    struct pause_record record;
    record_clear(&record);
    record.values[METRIC_PENDING_CARDS] = record.values[METRIC_SCANNED_CARDS] = pending_cards;
    record.values[METRIC_SCAN_HEAP_ROOTS_NS] = pending_cards * ns_per_card;
    return record;
}

static void a_round_starts_when_the_next_pause_could_not_afford_its_cards(void **state)
{
    struct policy_config config = {.goal_ns = 20.0 * NS_PER_MS, .workers = 2};
    struct analytics analytics = {.config = &config};
    sequence_add(&analytics.allocation_rate, 1.0 / NS_PER_MS);
    struct sweep_control control = {.mutator_ns = 100.0 * NS_PER_MS};
    assert_false(sweep_control_wants_round(&control, &analytics, 1e9));

    /* 2 ms scan 2000 cards. The mutator dirties 100 a millisecond, which is a region of eden. */
    struct pause_record record = scanning(10000, 1000);
    sweep_control_learn(&control, &config, &record);
    assert_near(control.target, 2000, 0);
    assert_false(sweep_control_wants_round(&control, &analytics, 19));
    control.mutator_ns = 52.0 * NS_PER_MS;
    assert_false(sweep_control_wants_round(&control, &analytics, 1000)); /* no check is due */
    control.mutator_ns = 53.0 * NS_PER_MS;
    assert_true(sweep_control_wants_round(&control, &analytics, 0));
    sweep_control_note_swept(&control, 5300, 0);
    assert_near(sweep_control_dirty_cards(&control, &analytics, 7.0 * NS_PER_MS), 700, 1e-6);

    record = scanning(700, 2000);
    sweep_control_learn(&control, &config, &record);
    assert_near(control.target, 1500, 0);
    record = scanning(700, NS_PER_MS);
    for (int pause = 0; pause < 2; pause++)
        sweep_control_learn(&control, &config, &record);
    assert_near(control.target, 2 * 256, 0);
}

/* The goal is too short for any card. Tenuring is at once, so a pause leaves no card marked. */
static void the_controller_sweeps_as_the_mutator_allocates(void **state)
{
    struct scene scene = with_two_tables(state, NULL);
    struct heap *heap = scene.heap;
    struct plan plan = young_plan();
    struct controller *controller = controller_create(
        scene.rig.collector,
        (struct policy_config){
            .model = &copied_model, .goal_ns = 1, .interval_ns = 2, .fixed_eden_regions = 8},
        &plan);
    struct evac_error error;
    for (size_t holder = 0; holder < COUNT_OF(scene.old); holder++)
        hold_young(&scene, holder);
    controller_mutator_ran(controller, NS_PER_MS, 0);
    assert_false(heap->is_sweeping);
    controller->due = PAUSE_YOUNG;
    assert_succeeds(controller_pause(controller, &error), error);

    for (size_t holder = 0; holder < 100; holder++)
        hold_young(&scene, holder);
    controller_mutator_ran(controller, 2 * NS_PER_MS, 10 * CARD_BYTES);
    assert_true(heap->is_sweeping);
    controller->due = PAUSE_YOUNG;
    assert_succeeds(controller_pause(controller, &error), error);
    assert_int_equal(controller->record.values[METRIC_SCANNED_CARDS], 100);
    assert_int_equal(controller->record.values[METRIC_PENDING_CARDS], 100 - 2 * 10);
    controller_destroy(controller);
    rig_close(&scene.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_barrier_only_dirties_clean_cards_even_young_ones),
        cmocka_unit_test(a_sweep_sorts_cards_by_what_they_refer_to),
        cmocka_unit_test(a_pause_takes_over_an_unfinished_round_and_marks_the_other_table),
        cmocka_unit_test(an_optional_increment_scans_no_card_twice),
        cmocka_unit_test(the_verifier_knows_what_each_table_may_hold),
        cmocka_unit_test(young_regions_that_share_a_set_hold_each_card_once),
        cmocka_unit_test(a_round_starts_when_the_next_pause_could_not_afford_its_cards),
        cmocka_unit_test(the_controller_sweeps_as_the_mutator_allocates),
    };
    return run_tests_in_each_layout(tests);
}

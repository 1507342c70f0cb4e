/*
 * Cards, optional increments, other roots and failure, and the workers that each phase wakes for
 * them, on heaps small enough to count by hand.
 */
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

static void count_run(void *context, unsigned worker)
{
    ((unsigned *)context)[worker]++;
}

/* 280 workers make a tree of three levels. The counts lie on both sides of a branch's ends. */
static void a_task_runs_once_on_as_many_workers_as_asked_spread_over_the_nodes(void **state)
{
    enum { WORKERS = 280, NODES = 4 };
    static const unsigned counts[] = {1, 280, 2, 16, 17, 3, 32, 33, 272, 273, 1, 1, 279, 7};
    struct rig rig = rig_open((struct rig_config){
        .workers = WORKERS, .synthetic_topology = "pack:1 numa:4 core:70 pu:1"});
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        unsigned runs[WORKERS] = {0}, on_node[NODES] = {0}, total = 0;
        pool_run_on(rig.pool, counts[i], count_run, runs);
        for (unsigned worker = 0; worker < WORKERS; worker++) {
            assert_true(runs[worker] <= 1);
            on_node[rig.pool->workers[worker].place->node] += runs[worker];
            total += runs[worker];
        }
        assert_int_equal(total, counts[i]);
        for (unsigned node = 0; node < NODES; node++)
            assert_in_range(on_node[node], counts[i] / NODES, divide_up(counts[i], NODES));
    }
    rig_close(&rig);
}

/* The workers that left a time for the phase, which is not how the pause counts them. */
static unsigned workers_timed(const struct rig *rig, enum metric_id phase)
{
    return phase_times_summary(&rig->collector->times, phase).workers;
}

/* A pause with `units` old-to-young cards, weak roots and weak references. */
static void pause_on_work(struct rig *rig, size_t units, bool refined)
{
    for (size_t i = 0; i < units; i++) {
        struct object *holder = rig_old_node(rig, rig_node(rig, NULL, NULL), NULL);
        for (size_t padding = 1; padding < NODES_PER_CARD; padding++)
            rig_old_node(rig, NULL, NULL);
        assert_true(root_set_add(&rig->heap->weak_roots, holder));
        struct object *reference = rig_new(rig, CLASS_WEAK_REFERENCE, 0);
        rig_store(rig, reference, 0, rig_node(rig, NULL, NULL));
        rig_add_root(rig, reference);
    }
    if (refined)
        heap_refine(rig->heap, 0);
    const uint64_t *values = rig_young_pause(rig);
    assert_int_equal(values[METRIC_SCANNED_CARDS], units);
    assert_int_equal(values[METRIC_CLEARED_REFERENCES], units);
    assert_int_equal(rig->heap->cleared_references.count, units);
}

static void workers_grow_with_the_cards_and_roots(void **state)
{
    enum { WORKERS = 20, SHARE = 200 };
    static const struct {
        size_t units;
        unsigned workers;
    } steps[] = {{399, 1}, {400, 2}, {1000, 5}, {3400, 17}, {5000, WORKERS}};
    uint64_t reference_workers = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct rig rig = rig_open((struct rig_config){.workers = WORKERS, .heap.bytes = 16 * MIB});
        rig.collector->items_per_worker = SHARE;
        pause_on_work(&rig, steps[i].units, i % 2);
        const uint64_t *values = rig.collector->record.values;
        assert_int_equal(values[METRIC_MERGE_ROOTS_WORKERS], steps[i].workers);
        assert_int_equal(workers_timed(&rig, METRIC_REMEMBERED_SETS_NS), steps[i].workers);
        assert_int_equal(values[METRIC_WEAK_ROOTS_WORKERS], steps[i].workers);
        assert_int_equal(workers_timed(&rig, METRIC_WEAK_ROOTS_NS), steps[i].workers);
        assert_int_equal(values[METRIC_REDIRTY_WORKERS], steps[i].workers);
        assert_int_equal(workers_timed(&rig, METRIC_REDIRTY_CARDS_NS), steps[i].workers);
        assert_true(values[METRIC_REFERENCE_WORKERS] >= reference_workers);
        reference_workers = values[METRIC_REFERENCE_WORKERS];
        assert_true(i == 0 ? reference_workers < WORKERS : i < 4 || reference_workers == WORKERS);
        rig_close(&rig);
    }
}

/* With two tables every region in use is listed, and a young one's cards are cleared. */
static void workers_grow_with_the_regions(void **state)
{
    static const enum metric_id phases[] = {METRIC_MERGE_ROOTS_WORKERS, METRIC_CLEAR_CARDS_WORKERS,
                                            METRIC_RECOVERY_WORKERS, METRIC_CLEAR_BITMAPS_WORKERS};
    uint64_t before[COUNT_OF(phases)] = {0};
    for (size_t regions = 2; regions <= 18; regions *= 3) {
        struct rig rig = rig_open((struct rig_config){
            .workers = 40, .heap = {.bytes = 8 * MIB, .two_card_tables = true}});
        rig.collector->items_per_worker = 3;
        for (size_t i = 0; i < regions; i++)
            rig_add_root(&rig, rig_list(&rig, rig.heap->region_bytes / 32));
        struct plan plan = young_plan();
        plan.fail_rate = 1;
        plan.on_failure.cleans_up_in_chunks = true;
        const uint64_t *values = rig_pause(&rig, &plan);
        assert_int_equal(workers_timed(&rig, METRIC_CLEAR_CARD_TABLE_NS),
                         values[METRIC_CLEAR_CARDS_WORKERS]);
        assert_int_equal(workers_timed(&rig, METRIC_REMOVE_SELF_FORWARDS_NS),
                         values[METRIC_RECOVERY_WORKERS]);
        for (size_t i = 0; i < COUNT_OF(phases); i++) {
            assert_true(values[phases[i]] > before[i] || values[phases[i]] == 40);
            assert_true(regions > 2 || values[phases[i]] < 40);
            before[i] = values[phases[i]];
        }
        rig_close(&rig);
    }
}

static void only_g1_merges_many_states_serially_unless_asked(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct rig rig = rig_open(
            (struct rig_config){engine, 130, .heap.bytes = 32 * MIB, .options.lab_bytes = 1024});
        rig_add_root(&rig, rig_tree(&rig, 12));
        struct plan plan = young_plan();
        const uint64_t *values = rig_pause(&rig, &plan);
        assert_int_equal(values[METRIC_MERGE_PSS_WORKERS], engine == &g1_engine ? 1 : 4);
        assert_int_equal(values[METRIC_FLUSH_WORKERS], engine == &g1_engine ? 1 : 5);
        assert_true(values[METRIC_SERIAL_NS] > 0);
        assert_true(values[METRIC_SERIAL_NS] + values[METRIC_WORKER_TOTAL_NS] <=
                    values[METRIC_PAUSE_NS]);
        plan.merge = MERGE_MODE_PARALLEL;
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_MERGE_PSS_WORKERS], 130);
        plan.merge = MERGE_MODE_SERIAL;
        assert_int_equal(rig_pause(&rig, &plan)[METRIC_MERGE_PSS_WORKERS], 1);
        rig_close(&rig);
    }
}

static void every_worker_of_the_parallel_merge_has_a_fair_tile(void **state)
{
    static const size_t widths[] = {1, 33, 512, 513, 2049, 32769};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        for (unsigned workers = 1; workers <= MAX_WORKERS; workers += 1 + workers / 3) {
            size_t cells = 0, most = 0, counters = widths[i];
            for (unsigned rank = 0; rank < workers; rank++) {
                struct merge_tile tile = merge_tile_of(workers, counters, workers, rank);
                size_t area = (tile.states.end - tile.states.first) *
                              (tile.counters.end - tile.counters.first);
                assert_true(area > 0);
                cells += area;
                most = max_size(most, area);
            }
            assert_int_equal(cells, workers * counters);
            assert_true(most <= 3 * counters);
        }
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
        cmocka_unit_test(a_task_runs_once_on_as_many_workers_as_asked_spread_over_the_nodes),
        cmocka_unit_test(workers_grow_with_the_cards_and_roots),
        cmocka_unit_test(workers_grow_with_the_regions),
        cmocka_unit_test(only_g1_merges_many_states_serially_unless_asked),
        cmocka_unit_test(every_worker_of_the_parallel_merge_has_a_fair_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

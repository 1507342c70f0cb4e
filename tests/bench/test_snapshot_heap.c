/* Rebuilding snapshots, against a naive trace of the snapshot and against cases worked by hand. */
#include "support/made_up_snapshot.h"
#include "support/rig.h"
#include "support/testing.h"

#include "scenes/graph_profile.h"
#include "scenes/snapshot_heap.h"

#define AUTO_SNAPSHOT AUTO_RELEASE(snapshot_release)
#define REGION_BYTES (64 * KIB)

static struct snapshot made_up(uint64_t seed, enum layout_kind layout, size_t pauses)
{
    return make_up_snapshot((struct snapshot_recipe){seed, layout, REGION_BYTES, 1500, pauses});
}

/* Sweeps over all objects until no further one is reached. */
static uint64_t reachable_young_bytes(const struct snapshot_pause *pause, enum layout_kind layout)
{
    AUTO_FREE bool *is_reached = allocate(pause->objects.count + 1, sizeof(bool));
    FOR_EACH_VALUE (root, pause->roots)
        is_reached[root] = true;
    for (;;) {
        uint64_t bytes = 0, found = 0;
        const uint32_t *reference = pause->references.items;
        uint32_t number = 1;
        FOR_EACH (region, pause->regions) {
            bool is_young = snapshot_region_is_young(region);
            for (uint32_t i = 0; i < region->object_count; i++, number++) {
                const struct snapshot_object *object = &pause->objects.items[number - 1];
                bool is_weak = is_young && object->kind < pause->classes.count &&
                               pause->classes.items[object->kind].is_weak;
                for (uint32_t slot = 0; slot < snapshot_slots(object); slot++, reference++) {
                    if ((is_young && !is_reached[number]) || (is_weak && slot == 0))
                        continue;
                    found += !is_reached[*reference];
                    is_reached[*reference] = true;
                }
                if (is_young && is_reached[number])
                    bytes += snapshot_object_bytes((struct layout){.kind = layout}, pause, object);
            }
        }
        if (found == 0)
            return bytes;
    }
}

/* Also checks what was built against what was measured. */
static struct snapshot_sizes rebuild(struct heap *heap, struct snapshot_scene scene)
{
    heap_reset(heap);
    struct builder builder = {.heap = heap};
    build_snapshot(&builder, &scene);
    assert_false(builder.is_full);
    struct snapshot_sizes sizes =
        measure_snapshot(&scene, heap->view.layout.kind, heap->region_bytes);
    uint64_t young_bytes = 0;
    for (size_t i = 0; i < heap->young_regions.count; i++)
        young_bytes += region_used_bytes(heap->young_regions.items[i]);
    assert_int_equal(sizes.young_bytes, young_bytes);
    assert_int_equal(sizes.young_regions, heap->young_regions.count);
    assert_int_equal(sizes.old_regions, heap_count_regions(heap, REGION_OLD) +
                                            heap_count_regions(heap, REGION_HUMONGOUS));
    return sizes;
}

static void assert_copies(struct rig *rig, struct snapshot_scene scene, uint64_t bytes)
{
    struct snapshot_sizes sizes = rebuild(rig->heap, scene);
    struct plan plan = young_plan();
    plan.tenuring_threshold = 7;
    const uint64_t *values = rig_pause(rig, &plan);
    assert_int_equal(values[METRIC_COPIED_BYTES], bytes);
    assert_int_equal(sizes.live_bytes, bytes);
    assert_int_equal(sizes.live_objects, values[METRIC_COPIED_OBJECTS]);
}

static void every_engine_copies_the_young_objects_under_every_card_scheme(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    const struct engine_type *engine;
    uint64_t seed = 0;
    for_each_engine (engine) {
        for (int scheme = 0; scheme < 3; scheme++) {
            struct rig rig =
                rig_open((struct rig_config){engine, 2,
                                             .heap = {.layout = layout,
                                                      .two_card_tables = scheme == 1,
                                                      .shares_young_card_set = scheme == 2}});
            for_each_layout (captured) {
                AUTO_SNAPSHOT struct snapshot snapshot = made_up(++seed, captured, 1);
                uint64_t bytes = reachable_young_bytes(snapshot.pauses.items, layout);
                if (captured == layout)
                    assert_int_equal(bytes, (uint64_t)snapshot.pauses.items->jvm.copied_bytes);
                assert_copies(&rig, (struct snapshot_scene){&snapshot, 0, 1}, bytes);
            }
            rig_close(&rig);
        }
    }
}

static void unreachable_young_objects_are_not_counted(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    AUTO_SNAPSHOT struct snapshot snapshot = made_up(1, layout, 1);
    struct snapshot_pause *pause = snapshot.pauses.items;
    pause->roots.count = 1;
    for (size_t i = 0; i < pause->references.count; i += 3)
        pause->references.items[i] = 0;
    uint64_t bytes = reachable_young_bytes(pause, layout);
    assert_in_range(bytes, 1, (uint64_t)pause->jvm.copied_bytes - 1);
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
    assert_copies(&rig, (struct snapshot_scene){&snapshot, 0, 1}, bytes);
    rig_close(&rig);
}

static void assert_is_as_captured(const struct heap *heap, const struct snapshot_pause *pause)
{
    static const enum region_kind kinds[] = {REGION_EDEN, REGION_SURVIVOR, REGION_OLD,
                                             REGION_HUMONGOUS};
    AUTO_FREE struct object **built = allocate(pause->objects.count + 1, sizeof(struct object *));
    const struct region *next = heap->regions;
    size_t count = 0;
    FOR_EACH (region, pause->regions) {
        assert_int_equal(next->kind, kinds[region->kind]);
        assert_int_equal(region_used_bytes(next), min_size(region->used_bytes, REGION_BYTES));
        for (uint32_t i = 0; i < region->object_count; i++, count++)
            built[count + 1] = (void *)(next->bottom + pause->objects.items[count].offset);
        next += divide_up(region->used_bytes, REGION_BYTES);
    }
    const uint32_t *reference = pause->references.items;
    for (size_t i = 0; i < count; i++) {
        const struct snapshot_object *object = &pause->objects.items[i];
        assert_int_equal(mark_age(object_mark(built[i + 1])), object->age);
        assert_int_equal(object_slots(&heap->view, built[i + 1]), snapshot_slots(object));
        if (object->kind != SNAPSHOT_ADDRESS_ONLY)
            assert_int_equal(object_bytes(&heap->view, built[i + 1]),
                             snapshot_object_bytes(heap->view.layout, pause, object));
        for (uint32_t slot = 0; slot < snapshot_slots(object); slot++)
            assert_ptr_equal(load_reference(&heap->view, built[i + 1], slot), built[*reference++]);
    }
}

static void a_series_is_rebuilt_as_captured_and_defines_its_classes_once(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    AUTO_SNAPSHOT struct snapshot snapshot = made_up(2, layout, 3);
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
    uint32_t classes = 0;
    for (size_t round = 0; round < 6; round++) {
        rebuild(rig.heap, (struct snapshot_scene){&snapshot, round % 3, 1});
        assert_is_as_captured(rig.heap, &snapshot.pauses.items[round % 3]);
        classes = round == 0 ? rig.heap->class_count : classes;
        assert_int_equal(rig.heap->class_count, classes);
        rig_young_pause(&rig);
    }
    rig_close(&rig);
}

static void tiles_are_copies_on_every_node_in_any_region_size(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    AUTO_SNAPSHOT struct snapshot snapshot =
        make_up_snapshot((struct snapshot_recipe){3, LAYOUT_COMPRESSED, 128 * KIB, 3000, 1});
    uint64_t bytes = reachable_young_bytes(snapshot.pauses.items, layout);
    for (size_t region_bytes = 64 * KIB; region_bytes <= 256 * KIB; region_bytes *= 2) {
        struct rig rig = rig_open((struct rig_config){
            .workers = 2,
            .synthetic_topology = "node:2 core:1 pu:1",
            .heap = {.bytes = 16 * MIB, .region_bytes = region_bytes, .layout = layout}});
        struct snapshot_scene scene = {&snapshot, 0, 3};
        rebuild(rig.heap, scene);
        size_t young_on_node[2] = {0};
        for (size_t i = 0; i < rig.heap->young_regions.count; i++)
            young_on_node[summary_of(rig.heap, rig.heap->young_regions.items[i])->partition]++;
        assert_true(young_on_node[0] > 0 && young_on_node[1] > 0);
        assert_copies(&rig, scene, 3 * bytes);
        rig_close(&rig);
    }
}

/* A pause with one region, whose first object is the only root. */
static struct snapshot by_hand(enum layout_kind layout, struct snapshot_region region,
                               const struct snapshot_object *objects)
{
    struct snapshot_pause pause = {0};
    APPEND(pause.regions, region);
    APPEND(pause.roots, 1);
    for (uint32_t i = 0; i < region.object_count; i++) {
        APPEND(pause.objects, objects[i]);
        for (uint32_t slot = 0; slot < snapshot_slots(&objects[i]); slot++)
            APPEND(pause.references, slot == 0 ? region.object_count : 0);
    }
    struct snapshot snapshot = {.jvm = {17, layout, REGION_BYTES}};
    APPEND(snapshot.pauses, pause);
    return snapshot;
}

static void an_array_that_crosses_half_a_region_is_not_copied(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    bool is_wide = layout == LAYOUT_WIDE;
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
    const struct snapshot_object objects[] = {{0, SNAPSHOT_REFERENCE_ARRAY, 5001, 0},
                                              {20024, SNAPSHOT_PRIMITIVE_ARRAY, 4, 0}};
    AUTO_SNAPSHOT struct snapshot young =
        by_hand(LAYOUT_COMPRESSED, (struct snapshot_region){20048, 0, 2, SNAPSHOT_EDEN}, objects);
    assert_copies(&rig, (struct snapshot_scene){&young, 0, 1},
                  is_wide                       ? 24
                  : layout == LAYOUT_COMPRESSED ? 20024 + 24
                                                : 20016 + 16);
    assert_int_equal(heap_count_regions(rig.heap, REGION_HUMONGOUS), is_wide);

    AUTO_SNAPSHOT struct snapshot humongous =
        by_hand(LAYOUT_WIDE, (struct snapshot_region){40024, 0, 1, SNAPSHOT_HUMONGOUS}, objects);
    assert_copies(&rig, (struct snapshot_scene){&humongous, 0, 1}, 0);
    assert_int_equal(heap_count_regions(rig.heap, REGION_HUMONGOUS), is_wide);
    rig_close(&rig);
}

static void gaps_of_one_word_leave_a_region_walkable(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
    const struct snapshot_object old[] = {{0, SNAPSHOT_ADDRESS_ONLY, 0, 0},
                                          {24, SNAPSHOT_REFERENCE_ARRAY, 1, 0},
                                          {48, SNAPSHOT_ADDRESS_ONLY, 0, 0}};
    AUTO_SNAPSHOT struct snapshot behind_old =
        by_hand(layout, (struct snapshot_region){72, 0, 3, SNAPSHOT_OLD}, old);
    assert_copies(&rig, (struct snapshot_scene){&behind_old, 0, 1}, 0);
    assert_is_as_captured(rig.heap, behind_old.pauses.items);

    const struct snapshot_object young[] = {{8, SNAPSHOT_REFERENCE_ARRAY, 1, 0},
                                            {40, SNAPSHOT_PRIMITIVE_ARRAY, 8, 0}};
    AUTO_SNAPSHOT struct snapshot in_eden =
        by_hand(LAYOUT_COMPRESSED, (struct snapshot_region){72, 0, 2, SNAPSHOT_EDEN}, young);
    assert_copies(&rig, (struct snapshot_scene){&in_eden, 0, 1},
                  layout == LAYOUT_COMPACT ? 16 + 24 : 24 + 24);
    rig_close(&rig);
}

static void dead_stretches_grow_as_the_objects_do(void **state)
{
    (void)state;
    const struct snapshot_object array = {30000, SNAPSHOT_REFERENCE_ARRAY, 4, 0};
    AUTO_SNAPSHOT struct snapshot snapshot =
        by_hand(LAYOUT_COMPRESSED, (struct snapshot_region){64000, 0, 1, SNAPSHOT_EDEN}, &array);
    struct snapshot_sizes wide =
        measure_snapshot(&(struct snapshot_scene){&snapshot, 0, 1}, LAYOUT_WIDE, REGION_BYTES);
    assert_int_equal(wide.live_bytes, 48); /* from 32 */
    assert_int_equal(wide.young_bytes, 96000);
    assert_int_equal(wide.young_regions, 2);
}

static void a_heap_that_is_too_small_is_full(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    AUTO_SNAPSHOT struct snapshot snapshot = made_up(4, layout, 1);
    struct snapshot_scene scene = {&snapshot, 0, 2};
    struct snapshot_sizes sizes = measure_snapshot(&scene, layout, REGION_BYTES);
    uint64_t needed = sizes.young_regions + sizes.old_regions;
    for (uint64_t regions = 1; regions <= needed; regions++) {
        struct rig rig = rig_open(
            (struct rig_config){.heap = {.bytes = regions * REGION_BYTES, .layout = layout}});
        struct builder builder = {.heap = rig.heap};
        build_snapshot(&builder, &scene);
        assert_int_equal(builder.is_full, regions < needed);
        rig_close(&rig);
    }
}

/* From here on: the work and the longest chain of a heap, for the bound on speed-up. */
#define AUTO_RIG AUTO_RELEASE(rig_close)

static struct rig open_rig(void **state)
{
    return rig_open((struct rig_config){.heap.layout = layout_of_test(state)});
}

/* Also holds the work against what a pause then copies. */
static void assert_work(struct rig *rig, uint64_t objects, uint64_t chain_objects,
                        uint64_t chain_bytes)
{
    struct young_work work = measure_young_work(rig->heap);
    assert_int_equal(work.objects, objects);
    assert_int_equal(work.chain_objects, chain_objects);
    assert_int_equal(work.chain_bytes, chain_bytes);
    const uint64_t *values = rig_young_pause(rig);
    assert_int_equal(work.objects, values[METRIC_COPIED_OBJECTS]);
    assert_int_equal(work.bytes, values[METRIC_COPIED_BYTES]);
}

static void assert_nodes(struct rig *rig, uint64_t nodes, uint64_t in_chain)
{
    assert_work(rig, nodes, in_chain, in_chain * rig_node_bytes(rig));
}

static void garbage_is_no_work(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    rig_list(&rig, 10);
    assert_nodes(&rig, 0, 0);
}

static void a_list_is_one_chain(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    rig_add_root(&rig, rig_list(&rig, 1000));
    assert_nodes(&rig, 1000, 1000);
}

static void of_several_chains_the_longest_counts(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    rig_add_root(&rig, rig_list(&rig, 100));
    struct object *longest = rig_list(&rig, 300);
    assert_has_memory(heap_add_code(rig.heap, &longest, 1));
    rig_add_root(&rig, rig_old_node(&rig, rig_list(&rig, 200), NULL));
    assert_nodes(&rig, 600, 300);
}

static struct object *complete_tree(struct rig *rig, unsigned levels)
{
    size_t count = ((size_t)1 << levels) - 1;
    AUTO_FREE struct object **nodes = allocate(2 * count + 1, sizeof(struct object *));
    for (size_t i = count; i-- > 0;)
        nodes[i] = rig_node(rig, nodes[2 * i + 1], nodes[2 * i + 2]);
    return nodes[0];
}

static void a_trees_chain_is_its_height(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    rig_add_root(&rig, complete_tree(&rig, 10));
    assert_nodes(&rig, 1023, 10);
}

static void a_shared_object_is_as_deep_as_its_shortest_path(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    struct object *tail = rig_list(&rig, 60), *head = tail;
    for (int i = 0; i < 40; i++)
        head = rig_node(&rig, head, NULL);
    rig_add_root(&rig, rig_node(&rig, head, tail));
    assert_nodes(&rig, 101, 61);
}

static void an_array_is_split_and_a_humongous_one_holds_roots(void **state)
{
    AUTO_RIG struct rig rig = open_rig(state);
    struct object *humongous = rig_new(&rig, CLASS_REFERENCE_ARRAY, 40000);
    struct object *array = rig_new(&rig, CLASS_REFERENCE_ARRAY, 500);
    for (size_t i = 0; i < 500; i++)
        rig_store(&rig, array, i, rig_list(&rig, 3));
    rig_store(&rig, humongous, 39999, array);
    rig_add_root(&rig, humongous);
    assert_work(&rig, 1501, 4, 16 + 3 * rig_node_bytes(&rig));
}

/*
 * The root leads to 1 > 2 > 3 > 4 > 5 > 6, but the old object 9 refers to 3, and 6 back to 9. Only
 * the weak 7, which 1 holds, refers to 8. So 3 > 4 > 5 > 6 is the longest chain.
 */
static void a_snapshots_old_objects_are_roots_and_its_referents_are_not(void **state)
{
    struct snapshot_class classes[] = {{2, 0, false}, {2, 0, true}};
    struct snapshot_region regions[] = {{256, 0, 8, SNAPSHOT_EDEN}, {32, 1, 1, SNAPSHOT_OLD}};
    struct snapshot_object objects[9];
    for (uint32_t i = 0; i < 9; i++)
        objects[i] = (struct snapshot_object){.offset = i % 8 * 32, .kind = i == 6, .length = 2};
    uint32_t references[] = {2, 7, 3, 0, 4, 0, 5, 0, 6, 0, 9, 0, 8, 0, 0, 0, 3, 0}, roots[] = {1};
    struct snapshot_pause pause = {.classes = {.items = classes, .count = 2},
                                   .regions = {.items = regions, .count = 2},
                                   .objects = {.items = objects, .count = 9},
                                   .references = {.items = references, .count = 18},
                                   .roots = {.items = roots, .count = 1}};
    struct snapshot snapshot = {{17, LAYOUT_WIDE, 64 * KIB}, {.items = &pause, .count = 1}};
    for (uint32_t tiles = 1; tiles <= 3; tiles += 2) {
        AUTO_RIG struct rig rig = open_rig(state);
        build_snapshot(&(struct builder){.heap = rig.heap},
                       &(struct snapshot_scene){&snapshot, 0, tiles});
        assert_nodes(&rig, 7 * (uint64_t)tiles, 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_engine_copies_the_young_objects_under_every_card_scheme),
        cmocka_unit_test(unreachable_young_objects_are_not_counted),
        cmocka_unit_test(a_series_is_rebuilt_as_captured_and_defines_its_classes_once),
        cmocka_unit_test(tiles_are_copies_on_every_node_in_any_region_size),
        cmocka_unit_test(an_array_that_crosses_half_a_region_is_not_copied),
        cmocka_unit_test(gaps_of_one_word_leave_a_region_walkable),
        cmocka_unit_test(dead_stretches_grow_as_the_objects_do),
        cmocka_unit_test(a_heap_that_is_too_small_is_full),
        cmocka_unit_test(garbage_is_no_work),
        cmocka_unit_test(a_list_is_one_chain),
        cmocka_unit_test(of_several_chains_the_longest_counts),
        cmocka_unit_test(a_trees_chain_is_its_height),
        cmocka_unit_test(a_shared_object_is_as_deep_as_its_shortest_path),
        cmocka_unit_test(an_array_is_split_and_a_humongous_one_holds_roots),
        cmocka_unit_test(a_snapshots_old_objects_are_roots_and_its_referents_are_not),
    };
    return run_tests_in_each_layout(tests);
}

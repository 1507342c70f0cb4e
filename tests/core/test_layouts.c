/* Object sizes, encodings and limits in the three layouts, and regions up to the largest size. */
#include "support/rig.h"
#include "support/testing.h"

#include "cycle/compaction.h"

static size_t size_of_new(struct rig *rig, uint32_t class_index, uint32_t length)
{
    assert_has_memory(class_index);
    char *object = (char *)rig_new(rig, class_index, length);
    size_t bytes = (size_t)((char *)rig_node(rig, NULL, NULL) - object);
    assert_int_equal(object_bytes(&rig->heap->view, (void *)object), bytes);
    return bytes;
}

static void collect_fully(struct rig *rig)
{
    struct evac_error error;
    struct verifier verifier = {0};
    assert_succeeds(verifier_before_pause(&verifier, rig->heap, &error), error);
    assert_has_memory(compact_heap(&(struct marking){rig->heap}));
    assert_succeeds(verifier_after_pause(&verifier, rig->collector, PAUSE_FULL, NULL, &error),
                    error);
    verifier_release(&verifier);
}

/* The sizes that JDK 25 gives, in wide, compressed and compact. A byte[4] stands for an int[1]. */
static void objects_have_hotspots_sizes(void **state)
{
    static const struct {
        uint32_t array_class, length, slots, primitive_bytes;
        size_t bytes[LAYOUT_KINDS];
    } objects[] = {
        {.bytes = {16, 16, 8}},
        {.slots = 2, .bytes = {32, 24, 16}},
        {.slots = 2, .primitive_bytes = 4, .bytes = {32, 24, 24}},
        {CLASS_BYTE_ARRAY, 0, .bytes = {16, 16, 16}},
        {CLASS_REFERENCE_ARRAY, 0, .bytes = {16, 16, 16}},
        {CLASS_BYTE_ARRAY, 4, .bytes = {24, 24, 16}},
        {CLASS_REFERENCE_ARRAY, 3, .bytes = {40, 32, 24}},
    };
    for_each_layout (layout) {
        struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
        for (size_t i = 0; i < COUNT_OF(objects); i++) {
            uint32_t class_index = objects[i].array_class;
            if (class_index == 0)
                class_index = heap_define_instance_class(rig.heap, objects[i].slots,
                                                         objects[i].primitive_bytes);
            assert_int_equal(size_of_new(&rig, class_index, objects[i].length),
                             objects[i].bytes[layout]);
        }
        struct object *array = rig_new(&rig, CLASS_REFERENCE_ARRAY, 77);
        size_t length_at = (size_t[]){12, 12, 8}[layout];
        assert_memory_equal((char *)array + length_at, &(uint32_t){77}, 4);
        assert_ptr_equal(rig_slot(&rig, array, 1),
                         (char *)array + ((size_t[]){24, 20, 16}[layout]));
        rig_close(&rig);
    }
}

static void a_filler_takes_any_gap(void **state)
{
    for_each_layout (layout) {
        struct rig rig = rig_open((struct rig_config){.heap.layout = layout});
        char *gap = (char *)heap_allocate_old(rig.heap, CLASS_BYTE_ARRAY, 2000);
        for (size_t bytes = layout == LAYOUT_COMPACT ? 8 : 16; bytes < 1100; bytes += 8) {
            gap[bytes] = 'x';
            heap_fill(rig.heap, gap, bytes);
            assert_true(is_filler(&rig.heap->view, (void *)gap));
            assert_int_equal(object_bytes(&rig.heap->view, (void *)gap), bytes);
            assert_int_equal(gap[bytes], 'x');
        }
        rig_close(&rig);
    }
}

/* The heap is only reserved: its addresses are encoded, and never followed. */
static void four_bytes_reach_both_ends_of_the_largest_heap(void **state)
{
    for (enum layout_kind layout = LAYOUT_COMPRESSED; layout < LAYOUT_KINDS; layout++) {
        struct heap_config config = {
            .bytes = 32 * GIB - 1, .initial_bytes = MIB, .region_bytes = MIB, .layout = layout};
        struct rig rig = rig_open((struct rig_config){.heap = config});
        const struct heap_view *view = &rig.heap->view;
        assert_int_equal(view->bytes, 32 * GIB - MIB);
        const size_t offsets[] = {0, 8, 4 * GIB - 8, 4 * GIB, 16 * GIB, view->bytes - 8};
        for (size_t i = 0; i < COUNT_OF(offsets); i++)
            rig_add_root(&rig, (void *)(view->base + offsets[i]));
        assert_null(rig_root(&rig, rig_add_root(&rig, NULL)));
        const uint32_t *encoded = (const void *)rig.heap->roots.slots;
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            assert_int_equal(encoded[i], offsets[i] / 8 + 1);
            assert_ptr_equal(rig_root(&rig, i), view->base + offsets[i]);
        }

        struct evac_error error;
        config.bytes++;
        assert_null(heap_create(&config, rig.pool, &error));
        assert_contains(error.message, "32768 MiB is too large for 4-byte references");
        config.layout = LAYOUT_WIDE;
        assert_succeeds(heap_check_config(&config, &error), error);
        rig_close(&rig);
    }
}

/* The last class has all 22 bits set, so a lost one shows. */
static void a_compact_header_holds_22_bits_of_class(void **state)
{
    struct rig rig = rig_open((struct rig_config){.heap.layout = LAYOUT_COMPACT});
    struct evac_error error;
    uint32_t last = (1 << 22) - 1;
    assert_succeeds(check_class_count(LAYOUT_COMPACT, last + 1, &error), error);
    while (rig.heap->class_count <= last)
        assert_has_memory(heap_define_instance_class(rig.heap, 1, 0));
    assert_int_equal(heap_define_instance_class(rig.heap, 1, 0), 0);
    assert_succeeds(check_class_count(LAYOUT_COMPRESSED, last + 2, &error), error);
    assert_false(check_class_count(LAYOUT_COMPACT, last + 2, &error));
    assert_contains(error.message, "4194305 classes are too many for a compact header");

    rig_old_node(&rig, NULL, NULL); /* dead, so that what follows it slides */
    struct object *object = rig_new(&rig, last, 0);
    object_set_hash(object, INT32_MAX);
    rig_store(&rig, object, 0, rig_new(&rig, last, 0));
    rig_add_root(&rig, object);
    rig_young_pause(&rig);
    collect_fully(&rig);
    assert_int_equal(object_mark(rig_root(&rig, 0)) >> 42, last);
    assert_int_equal(object_mark(rig_load(&rig, rig_root(&rig, 0), 0)) >> 42, last);
    rig_close(&rig);
}

/* Dead arrays, which leave about 1 MiB at the end of an empty region. */
static void nearly_fill(struct rig *rig,
                        struct object *(*allocate)(struct heap *, uint32_t, uint32_t))
{
    uint32_t length = (uint32_t)((rig->heap->region_bytes - MIB) / 2);
    for (int half = 0; half < 2; half++)
        assert_non_null(allocate(rig->heap, CLASS_BYTE_ARRAY, length));
}

/* Objects and cards at a region's far end go through a young, a failed and a full collection. */
static void pause_at_the_end_of_a_region(size_t region_bytes, const struct engine_type *engine,
                                         enum layout_kind layout)
{
    enum { HOLDERS = 1000, TREE_NODES = 1023 };
    struct rig rig = rig_open((struct rig_config){engine, 2,
                                                  .heap = {.bytes = 3 * region_bytes,
                                                           .region_bytes = region_bytes,
                                                           .layout = layout,
                                                           .huge_pages = true}});
    nearly_fill(&rig, heap_allocate_old);
    nearly_fill(&rig, heap_allocate);
    struct object *holders = NULL;
    for (size_t i = 0; i < HOLDERS; i++)
        holders = rig_old_node(&rig, holders, rig_node(&rig, NULL, NULL));
    heap_refine(rig.heap, 20);
    rig_add_root(&rig, holders);
    rig_add_root(&rig, rig_tree(&rig, 10));
    assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_OBJECTS], HOLDERS + TREE_NODES);

    struct plan plan = young_plan();
    plan.fail_rate = 1;
    assert_int_equal(rig_pause(&rig, &plan)[METRIC_FAILED_OBJECTS], HOLDERS + TREE_NODES);
    collect_fully(&rig);
    assert_int_equal(heap_used_bytes(rig.heap), (2 * HOLDERS + TREE_NODES) * rig_node_bytes(&rig));
    rig_close(&rig);
}

static void regions_of_64_mib_work(void **state)
{
    const struct engine_type *engine;
    for_each_engine (engine)
        pause_at_the_end_of_a_region(64 * MIB, engine, engine_index % LAYOUT_KINDS);
}

static void regions_of_512_mib_work(void **state)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* its shadow of this heap would take 6 GiB */
#endif
    pause_at_the_end_of_a_region(512 * MIB, &g1_engine, LAYOUT_COMPACT);
}

static void larger_regions_are_refused(void **state)
{
    struct evac_error error;
    struct heap_config config = {.bytes = 4 * GIB, .region_bytes = GIB};
    assert_false(heap_check_config(&config, &error));
    assert_contains(error.message, "up to 512 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_have_hotspots_sizes),
        cmocka_unit_test(a_filler_takes_any_gap),
        cmocka_unit_test(four_bytes_reach_both_ends_of_the_largest_heap),
        cmocka_unit_test(a_compact_header_holds_22_bits_of_class),
        cmocka_unit_test(regions_of_64_mib_work),
        cmocka_unit_test(regions_of_512_mib_work),
        cmocka_unit_test(larger_regions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What only the copy-forward engine does. The other tests run it beside the rest. */
#include "support/rig.h"
#include "support/testing.h"

#include "engine/copy_forward/parts.h"

static struct layout layout; /* main() runs every test in each */

struct settings {
    enum scan_order order;
    double marked_share, compacts, cache_limit, packet_limit;
    size_t cache_bytes;
    unsigned workers;
};

static struct rig open_with(struct settings settings)
{
    return rig_open((struct rig_config){
        .engine = &copy_forward_engine,
        .workers = settings.workers,
        .heap = {.bytes = 16 * MIB, .region_bytes = MIB, .layout = layout.kind},
        .options = {.lab_bytes = settings.cache_bytes,
                    .settings = {settings.order, settings.marked_share, settings.compacts,
                                 settings.cache_limit, settings.packet_limit}},
    });
}

#define STAT(rig, name) ((rig).collector->engine_counters[STAT_##name])

/* A tree of seven, numbered in level order, and the numbers as the copies lie in memory. */
static void assert_layout(enum scan_order order, const char *expected)
{
    struct rig rig = open_with((struct settings){order});
    struct object *nodes[16] = {0};
    for (uint32_t i = 7; i > 0; i--) {
        nodes[i] = rig_node(&rig, nodes[2 * i], nodes[2 * i + 1]);
        object_set_hash(nodes[i], i);
    }
    rig_add_root(&rig, nodes[1]);
    rig_young_pause(&rig);
    char found[8] = {0};
    for (size_t i = 0; i < 7; i++) {
        uint64_t mark = object_mark((void *)((char *)rig_root(&rig, 0) + rig_node_bytes(&rig) * i));
        found[i] = (char)('0' + ((mark & MARK_HASH_MASK) >> MARK_HASH_SHIFT));
    }
    assert_string_equal(found, expected);
    rig_close(&rig);
}

static void each_order_lays_a_tree_out_in_its_own_way(void **state)
{
    assert_layout(ORDER_BREADTH_FIRST, "1234567");
    assert_layout(ORDER_DEPTH_FIRST, "1245367");
    assert_layout(ORDER_HOT_FIELDS, "1243657");
}

static size_t edges_within(const struct rig *rig, const struct object *node, uintptr_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 && rig_load(rig, node, i); i++) {
        const struct object *child = rig_load(rig, node, i);
        count += (((uintptr_t)node ^ (uintptr_t)child) < bytes) + edges_within(rig, child, bytes);
    }
    return count;
}

static void hierarchical_order_keeps_subtrees_in_one_cache(void **state)
{
    for (enum scan_order order = ORDER_BREADTH_FIRST; order <= ORDER_HIERARCHICAL; order++) {
        struct rig rig = open_with((struct settings){order, .cache_bytes = 4096});
        rig_add_root(&rig, rig_tree(&rig, 14));
        rig_young_pause(&rig);
        double share = (double)edges_within(&rig, rig_root(&rig, 0), 4096) / 16382;
        if (order == ORDER_HIERARCHICAL ? share < 0.4 : share > 0.2)
            fail_msg("%.3f of the edges stay in their cache", share);
        rig_close(&rig);
    }
}

/* The first cache's tail of 3296 bytes is saved, then takes the array of 3000, and 296 are left. */
static void a_tail_is_saved_or_discarded_by_its_size(void **state)
{
    struct rig rig = open_with((struct settings){.cache_bytes = 4096});
    static const uint32_t sizes[] = {400, 400, 5000, 3000, 400};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        rig_add_root(&rig, rig_new(&rig, CLASS_BYTE_ARRAY, sizes[i] - array_header_bytes(layout)));
    const uint64_t *values = rig_young_pause(&rig);
    assert_int_equal(values[METRIC_USED_BYTES], 4096 + 5000 + 4096);
    assert_int_equal(STAT(rig, TLH_REMAINDER_COUNT), 2);
    assert_int_equal(STAT(rig, COPY_DISCARD_BYTES_EDEN), 296 + 3696);
    assert_int_equal(values[METRIC_LAB_WASTE_BYTES], STAT(rig, COPY_DISCARD_BYTES_TOTAL));
    assert_int_equal(STAT(rig, ACQUIRE_FREE_LIST_COUNT), 4);

    values = rig_young_pause(&rig); /* in a group of age 1, the last remainder would be reused */
    assert_int_equal(STAT(rig, COPY_BYTES_NON_EDEN), 9200);
    assert_int_equal(STAT(rig, COPY_DISCARD_BYTES_NON_EDEN), 296);
    assert_int_equal(values[METRIC_LAB_UNUSED_BYTES], 3696);
    assert_int_equal(STAT(rig, GC_COUNT), 2);
    rig_close(&rig);
}

static void add_array_of_lists(struct rig *rig, uint32_t length)
{
    struct object *array = rig_new(rig, CLASS_REFERENCE_ARRAY, length);
    for (size_t i = 0; i < length; i++)
        rig_store(rig, array, i, rig_list(rig, 2));
    rig_add_root(rig, array);
}

static void arrays_are_split_whether_copied_or_marked(void **state)
{
    for (int way = 0; way < 3; way++) {
        struct rig rig = open_with((struct settings){way == 1 ? ORDER_DEPTH_FIRST : 0,
                                                     .marked_share = way == 2, .workers = 3});
        add_array_of_lists(&rig, 3 * 4096 + 1);
        rig_young_pause(&rig);
        assert_int_equal(STAT(rig, COPIED_ARRAYS_SPLIT), way == 2 ? 0 : 3);
        assert_int_equal(STAT(rig, MARKED_ARRAYS_SPLIT), way == 2 ? 3 : 0);
        assert_int_equal(STAT(rig, ABORTED), 0);
        rig_close(&rig);
    }
}

static void one_failure_aborts_and_the_rest_is_marked(void **state)
{
    struct rig rig = open_with((struct settings){ORDER_BREADTH_FIRST, .workers = 2});
    rig_add_root(&rig, rig_list(&rig, 20000));
    struct plan plan = young_plan();
    plan.fail_rate = 0.01;
    rig_pause(&rig, &plan);
    assert_int_equal(STAT(rig, ABORTED), 1);
    assert_in_range(STAT(rig, COPY_OBJECTS_EDEN), 0, 2000);
    assert_int_equal(STAT(rig, COPY_OBJECTS_EDEN) + STAT(rig, SCAN_OBJECTS_EDEN), 20000);
    assert_int_equal(STAT(rig, MARK_STALL_COUNT), 2);
    rig_close(&rig);
}

static void after_either_overflow_each_object_is_still_scanned_once(void **state)
{
    for (int packets = 0; packets <= 1; packets++) {
        struct rig rig = open_with((struct settings){
            .marked_share = packets, .cache_limit = 1, .packet_limit = 1, .workers = 3});
        add_array_of_lists(&rig, 10000);
        assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_SLOTS], 5 * 10000);
        assert_true(packets ? STAT(rig, OBJECTS_SCANNED_FROM_OVERFLOWED_REGION) > 9000
                            : STAT(rig, SCAN_CACHE_OVERFLOW) == 1);
        rig_young_pause(&rig);
        rig_close(&rig);
    }
}

/* Overflow uses an object's second mark bit, which after a one-word object is its neighbour's. */
static void the_smallest_objects_survive_overflow_and_compaction(void **state)
{
    enum { NODES = 3000 };
    for (int compacts = 0; compacts <= 1; compacts++) {
        struct rig rig = open_with(
            (struct settings){.marked_share = 1, .compacts = compacts, .packet_limit = 1});
        uint32_t smallest = heap_define_instance_class(rig.heap, 0, 0);
        for (size_t i = 0; i < NODES; i++) {
            rig_new(&rig, smallest, 0);
            rig_add_root(&rig, rig_new(&rig, smallest, 0));
            rig_add_root(&rig, rig_node(&rig, rig_node(&rig, NULL, NULL), NULL));
            rig_add_root(&rig, rig_new(&rig, smallest, 0));
            rig_add_root(&rig, rig_node(&rig, rig_node(&rig, NULL, NULL), NULL));
        }
        assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_SLOTS], 8 * NODES);
        assert_true(STAT(rig, OBJECTS_SCANNED_FROM_OVERFLOWED_REGION) > NODES);
        rig_close(&rig);
    }
}

static int growths_until_failure; /* 0 if none is to fail */

/* Takes the place of libc's, with which every pointer list grows. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *reallocarray(void *items, size_t count, size_t item_bytes)
{
    bool fails = growths_until_failure > 0 && --growths_until_failure == 0;
    return fails ? NULL : realloc(items, count * item_bytes);
}

/* Fails the nth growth of a list in a pause that overflows. False if there were fewer. */
static bool pause_with_failed_growth(bool compacts, int nth)
{
    struct rig rig =
        open_with((struct settings){.marked_share = 1, .compacts = compacts, .packet_limit = 1});
    add_array_of_lists(&rig, PACKET_ENTRIES + 1);
    struct plan plan = young_plan();
    struct evac_error error;
    growths_until_failure = nth;
    bool succeeded = collector_pause(rig.collector, &plan, &error);
    bool has_struck = growths_until_failure == 0;
    growths_until_failure = 0;
    if (succeeded) {
        assert_int_equal(rig.collector->record.values[METRIC_SCANNED_SLOTS],
                         5 * (PACKET_ENTRIES + 1));
        assert_true(STAT(rig, OBJECTS_SCANNED_FROM_OVERFLOWED_REGION) > 0);
    } else {
        assert_true(has_struck);
        assert_contains(error.message, "out of memory");
    }
    rig_close(&rig);
    return has_struck;
}

static void a_list_that_cannot_grow_during_overflow_is_reported(void **state)
{
    for (int compacts = 0; compacts <= 1; compacts++) {
        int nth = 1;
        while (pause_with_failed_growth(compacts, nth))
            nth++;
        assert_true(nth > 5);
    }
}

/* Four regions, each with a live node in every 128 bytes, of which every second one is kept. */
static void kept_regions_are_swept_or_compacted(void **state)
{
    for (int compacts = 0; compacts <= 1; compacts++) {
        struct rig rig =
            open_with((struct settings){.marked_share = 0.5, .compacts = compacts, .workers = 2});
        struct object *chain = NULL;
        for (uint32_t i = 0; i < 32768; i++) {
            rig_new(&rig, CLASS_BYTE_ARRAY,
                    128 - rig_node_bytes(&rig) - array_header_bytes(layout));
            object_set_hash(chain = rig_node(&rig, chain, NULL), i % 3 ? 0 : i);
        }
        rig_add_root(&rig, chain);
        const uint64_t *values = rig_young_pause(&rig);
        size_t kept_bytes = 16384 * rig_node_bytes(&rig);
        assert_int_equal(STAT(rig, NON_EVACUATE_REGION_COUNT), 2);
        assert_int_equal(STAT(rig, SCAN_BYTES_TOTAL), kept_bytes);
        assert_int_equal(STAT(rig, EXTERNAL_COMPACT_BYTES), compacts ? kept_bytes : 0);
        assert_int_equal(values[METRIC_COLLECTION_SET_USED_AFTER_BYTES],
                         compacts ? kept_bytes : 2 * MIB);
        rig_close(&rig);
    }
}

static void statistics_are_summed_ored_or_left_alone(void **state)
{
    struct statistics pause = {0}, worker;
    for (uint64_t value = 1; value <= 3; value += 2) {
        for (size_t i = 0; i < STATISTIC_COUNT; i++)
            worker.values[i] = i == STAT_ABORTED ? 1 : value;
        statistics_merge(&pause, &(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER, &worker);
    }
    assert_int_equal(pause.values[STAT_COPY_BYTES_EDEN], 4);
    assert_int_equal(pause.values[STAT_COPY_BYTES_TOTAL], 8);
    assert_int_equal(pause.values[STAT_COPY_FORWARD_STALL_TIME_NS], 12);
    assert_int_equal(pause.values[STAT_TOTAL_STALL_TIME_NS], 24);
    assert_int_equal(pause.values[STAT_ABORTED], 1);
    assert_int_equal(pause.values[STAT_GC_COUNT] + pause.values[STAT_EDEN_SURVIVOR_REGION_COUNT],
                     0);
    statistics_clear(&worker);
    assert_int_equal(worker.values[STAT_END_TIME_NS], 3);
    assert_int_equal(worker.values[STAT_FREE_MEMORY_BEFORE], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_order_lays_a_tree_out_in_its_own_way),
        cmocka_unit_test(hierarchical_order_keeps_subtrees_in_one_cache),
        cmocka_unit_test(a_tail_is_saved_or_discarded_by_its_size),
        cmocka_unit_test(arrays_are_split_whether_copied_or_marked),
        cmocka_unit_test(one_failure_aborts_and_the_rest_is_marked),
        cmocka_unit_test(after_either_overflow_each_object_is_still_scanned_once),
        cmocka_unit_test(the_smallest_objects_survive_overflow_and_compaction),
        cmocka_unit_test(a_list_that_cannot_grow_during_overflow_is_reported),
        cmocka_unit_test(kept_regions_are_swept_or_compacted),
        cmocka_unit_test(statistics_are_summed_ored_or_left_alone),
    };
    int failures = 0;
    for (layout.kind = 0; layout.kind < LAYOUT_KINDS; layout.kind++)
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures;
}

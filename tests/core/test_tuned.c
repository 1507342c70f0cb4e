/* The tuned engine's tactics, on heaps that bring each of them into play. */
#include "support/rig.h"
#include "support/testing.h"

#include "platform/random.h"

static struct layout layout; /* main() runs every test in each */

static uint64_t counter(const struct rig *rig, const char *name)
{
    size_t i = 0;
    while (strcmp(tuned_engine.counters[i].name, name) != 0)
        i++;
    return rig->collector->engine_counters[i];
}

static struct rig open_tuned(unsigned workers, const char *without)
{
    return rig_open((struct rig_config){
        .engine = &tuned_engine,
        .workers = workers,
        .heap = {.bytes = 40 * MIB, .region_bytes = MIB, .layout = layout.kind},
        .options.tactics_off = engine_tactic_bit(&tuned_engine, without),
    });
}

static struct object *noise(struct rig *rig, struct random *random, size_t length)
{
    struct object *array = rig_new(rig, CLASS_BYTE_ARRAY, length);
    uint32_t *elements = object_payload(&rig->heap->view, array);
    for (size_t i = 0; i * sizeof *elements < length; i++)
        elements[i] = (uint32_t)random_next(random);
    object_set_hash(array, (uint32_t)random_next(random));
    return array;
}

/* Smaller arrays are streamed after 1 MiB. The verifier compares every byte, the hashes and the
 * ages. */
static void streamed_arrays_of_any_size_and_alignment_arrive_whole(void **state)
{
    enum { ARRAYS = 4000 };
    for (unsigned workers = 1; workers <= 3; workers += 2) {
        struct rig rig = open_tuned(workers, "");
        struct random random = {workers};
        struct object *table = rig_new(&rig, CLASS_REFERENCE_ARRAY, 2 * ARRAYS);
        rig_add_root(&rig, table);
        for (size_t i = 0; i < ARRAYS; i++) {
            struct object *array =
                noise(&rig, &random, i % 200 ? 400 + random_below(&random, 2000) : 300000);
            rig_store(&rig, table, i, i % 5 ? array : rig_node(&rig, array, NULL));
            rig_store(&rig, table, 2 * ARRAYS - 1 - i, array);
        }
        rig_young_pause(&rig);
        struct plan promoting = young_plan();
        promoting.tenuring_threshold = 0;
        assert_true(rig_pause(&rig, &promoting)[METRIC_PROMOTED_BYTES] > 10 * MIB);
        rig_close(&rig);
    }
}

static uint64_t prefetches_for_a_chain(const char *without)
{
    struct rig rig = open_tuned(1, without);
    struct object *last = rig_node(&rig, NULL, NULL);
    rig_add_root(&rig, last);
    for (size_t i = 1; i < 5000; i++) {
        struct object *next = rig_node(&rig, NULL, NULL);
        rig_store(&rig, last, 0, next);
        last = next;
    }
    rig_young_pause(&rig);
    uint64_t prefetched = counter(&rig, "prefetched_tasks");
    rig_close(&rig);
    return prefetched;
}

static void a_heap_in_address_order_is_left_to_the_hardware(void **state)
{
    size_t blocks = 5000 * instance_bytes(layout, 2, 0) / 512;
    assert_in_range(prefetches_for_a_chain(""), 1, 4);
    assert_in_range(prefetches_for_a_chain("sequential"), blocks - 2, blocks + 2);
}

/* 5000 clusters of three, far apart, each holder allocated after the two that it holds. */
static void a_cluster_is_fetched_once(void **state)
{
    struct rig rig = open_tuned(1, "");
    struct object *table = rig_new(&rig, CLASS_REFERENCE_ARRAY, 5000);
    rig_add_root(&rig, table);
    for (size_t i = 0; i < 5000; i++) {
        rig_new(&rig, CLASS_BYTE_ARRAY, 3000);
        struct object *left = rig_node(&rig, NULL, NULL), *right = rig_node(&rig, NULL, NULL);
        rig_store(&rig, table, i, rig_node(&rig, left, right));
    }
    rig_young_pause(&rig);
    /* One cluster in eight, at most, has objects that start in two blocks. */
    assert_in_range(counter(&rig, "prefetched_tasks"), 4900, 5700);
    rig_close(&rig);
}

/* Every object of this tree is a miss, so all lanes run. The output must not show that. */
static void a_scattered_tree_is_copied_with_children_beside_their_parents(void **state)
{
    enum { NODES = (1 << 17) - 1, SPACING = 5 };
    struct rig rig = open_tuned(1, "");
    struct random random = {7};
    static struct object *nodes[NODES];
    for (size_t i = 0; i < NODES; i++) {
        size_t other = random_below(&random, i + 1);
        nodes[i] = nodes[other];
        for (size_t dead = 0; dead < SPACING; dead++)
            nodes[other] = rig_node(&rig, NULL, NULL);
    }
    for (size_t i = 1; i < NODES; i++)
        rig_store(&rig, nodes[(i - 1) / 2], (i - 1) % 2, nodes[i]);
    rig_add_root(&rig, nodes[0]);
    const uint64_t *values = rig_young_pause(&rig);
    assert_true(counter(&rig, "prefetched_tasks") > NODES * 9 / 10);
    assert_true(values[METRIC_USED_BYTES] < values[METRIC_COPIED_BYTES] * 115 / 100);

    size_t adjacent = 0;
    nodes[0] = rig_root(&rig, 0);
    for (size_t i = 1; i < NODES; i++) {
        struct object *parent = nodes[(i - 1) / 2];
        nodes[i] = rig_load(&rig, parent, (i - 1) % 2);
        adjacent += (char *)nodes[i] == (char *)parent + object_bytes(&rig.heap->view, parent);
    }
    /* A depth-first copy puts every left child there, and no right one. */
    assert_in_range(adjacent, NODES / 2 * 9 / 10, NODES / 2);
    rig_close(&rig);
}

/* Each link leaves a task behind, so the lane must keep moving those to the worker's stack. */
static void a_traversal_deeper_than_a_lane_loses_no_task(void **state)
{
    enum { LINKS = 20000 };
    struct rig rig = open_tuned(1, "");
    struct object *chain = NULL;
    for (size_t i = 0; i < LINKS; i++)
        chain = rig_node(&rig, chain, rig_node(&rig, NULL, NULL));
    rig_add_root(&rig, chain);
    assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_OBJECTS], 2 * LINKS);
    rig_close(&rig);
}

/*
 * Each link of these scattered chains pushes a whole array of tasks, and then waits for the next. A
 * lane that passed the turn while it was too deep would overflow into its neighbour.
 */
static void lanes_that_wait_at_every_link_do_not_overflow(void **state)
{
    enum { CHAINS = 4, LINKS = 16000, STRIDE = 4001 };
    size_t length = (256 - array_header_bytes(layout)) / slot_bytes(layout);
    struct rig rig = open_tuned(1, "");
    struct object *leaf = rig_node(&rig, NULL, NULL);
    static struct object *links[LINKS];
    for (size_t i = 0; i < LINKS; i++) {
        links[i * STRIDE % LINKS] = rig_new(&rig, CLASS_REFERENCE_ARRAY, length);
        rig_new(&rig, CLASS_BYTE_ARRAY, 1000);
    }
    for (size_t i = 0; i < LINKS; i++)
        for (size_t slot = 0; slot < length; slot++)
            rig_store(&rig, links[i], slot,
                      slot == 0 && i + CHAINS < LINKS ? links[i + CHAINS] : leaf);
    for (size_t i = 0; i < CHAINS; i++)
        rig_add_root(&rig, links[i]);
    assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_OBJECTS], LINKS + 1);
    rig_close(&rig);
}

/* These nodes take 400 polls, at each of which idle workers are waiting. */
static void a_chain_with_payloads_is_not_passed_around(void **state)
{
    struct rig rig = open_tuned(3, "");
    struct object *last = rig_node(&rig, NULL, NULL);
    rig_add_root(&rig, last);
    for (size_t i = 0; i < 100000; i++) {
        rig_store(&rig, last, 0, rig_node(&rig, NULL, NULL));
        rig_store(&rig, last, 1, rig_node(&rig, NULL, NULL));
        last = rig_load(&rig, last, 1);
    }
    assert_in_range(rig_young_pause(&rig)[METRIC_STEALS], 0, 30);
    rig_close(&rig);
}

/* Byte arrays of `least` to `most` bytes, scattered so that all lanes run. */
static void add_scattered_arrays(struct rig *rig, size_t total, size_t least, size_t most)
{
    struct random random = {least + most};
    uint32_t count = (uint32_t)(2 * total / (least + most));
    struct object *table = rig_new(rig, CLASS_REFERENCE_ARRAY, count);
    rig_add_root(rig, table);
    for (size_t i = 0; i < count; i++) {
        size_t bytes = least + random_below(&random, most - least + 1);
        size_t other = random_below(&random, i + 1);
        rig_store(rig, table, i, rig_load(rig, table, other));
        rig_store(rig, table, other,
                  rig_new(rig, CLASS_BYTE_ARRAY, bytes - array_header_bytes(layout)));
        rig_new(rig, CLASS_BYTE_ARRAY, 512);
    }
}

/*
 * Each of 256 workers copies about 512 KiB of a 128 MiB live set. Oversubscribed, a few copy all of
 * it, so one worker stands in here. In the second pause it fills both spaces, with half each.
 */
static void a_workers_share_of_a_large_pause_wastes_under_a_tenth(void **state)
{
    static const size_t sizes[][2] = {
        {64, 64}, {24, 256}, {200, 256}, {256, 256}, {520, 520}, {260, 1500}, {2000, 20000},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t spaces = 1; spaces <= 2; spaces++) {
            struct rig rig = rig_open((struct rig_config){
                .engine = &tuned_engine,
                .heap = {.bytes = 8 * MIB, .region_bytes = MIB, .layout = layout.kind},
            });
            struct plan plan = young_plan();
            plan.tenuring_threshold = 1;
            const uint64_t *values = NULL;
            for (size_t pause = 0; pause < spaces; pause++) {
                add_scattered_arrays(&rig, 512 * KIB / spaces, sizes[i][0], sizes[i][1]);
                values = rig_pause(&rig, &plan);
            }
            uint64_t copied = values[METRIC_COPIED_BYTES];
            assert_int_equal(values[METRIC_PROMOTED_BYTES] > 200 * KIB, spaces == 2);
            assert_in_range(values[METRIC_USED_BYTES] - copied, 0, copied / 10);
            rig_close(&rig);
        }
}

/* The hot loop has no test for failure of its own: it must stop short of each one. */
static void injected_failures_come_at_their_rate(void **state)
{
    struct rig rig = open_tuned(1, "");
    uint32_t smallest = heap_define_instance_class(rig.heap, 0, 0);
    for (size_t i = 0; i < 10; i++) {
        struct object *table = rig_new(&rig, CLASS_REFERENCE_ARRAY, 10000);
        rig_add_root(&rig, table);
        for (size_t slot = 0; slot < 10000; slot++)
            rig_store(&rig, table, slot, rig_new(&rig, smallest, 0));
    }
    struct plan plan = young_plan();
    plan.fail_rate = 0.01;
    assert_in_range(rig_pause(&rig, &plan)[METRIC_FAILED_OBJECTS], 870, 1130); /* four deviations */
    rig_close(&rig);
}

/*
 * Arrays that are all slots, and small enough for the hot loop, push the most tasks between two
 * polls, and as old copies that point to survivors they leave the most cards to log.
 */
static void the_densest_objects_fit_the_stack_and_the_card_buffer(void **state)
{
    enum { ARRAYS = 2000 };
    size_t length = (256 - array_header_bytes(layout)) / slot_bytes(layout);
    struct rig rig = open_tuned(1, "");
    struct object *chain = NULL;
    for (size_t i = 0; i < ARRAYS; i++) {
        struct object *array = rig_new(&rig, CLASS_REFERENCE_ARRAY, length);
        rig_store(&rig, array, 0, chain);
        chain = array;
    }
    rig_add_root(&rig, chain);
    rig_young_pause(&rig);
    struct object *young = rig_node(&rig, NULL, NULL);
    for (chain = rig_root(&rig, 0); chain; chain = rig_load(&rig, chain, 0))
        for (size_t i = 1; i < length; i++)
            rig_store(&rig, chain, i, young);
    struct plan plan = young_plan();
    plan.tenuring_threshold = 1;
    assert_int_equal(rig_pause(&rig, &plan)[METRIC_PROMOTED_BYTES], ARRAYS * 256);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streamed_arrays_of_any_size_and_alignment_arrive_whole),
        cmocka_unit_test(a_heap_in_address_order_is_left_to_the_hardware),
        cmocka_unit_test(a_scattered_tree_is_copied_with_children_beside_their_parents),
        cmocka_unit_test(a_traversal_deeper_than_a_lane_loses_no_task),
        cmocka_unit_test(lanes_that_wait_at_every_link_do_not_overflow),
        cmocka_unit_test(a_cluster_is_fetched_once),
        cmocka_unit_test(a_chain_with_payloads_is_not_passed_around),
        cmocka_unit_test(a_workers_share_of_a_large_pause_wastes_under_a_tenth),
        cmocka_unit_test(injected_failures_come_at_their_rate),
        cmocka_unit_test(the_densest_objects_fit_the_stack_and_the_card_buffer),
    };
    int failures = 0;
    for (layout.kind = 0; layout.kind < LAYOUT_KINDS; layout.kind++)
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures;
}

/* The work and the longest chain of heaps, and the bounds that follow, all worked out by hand. */
#include "support/rig.h"
#include "support/testing.h"

#include "analysis/speed_up_bound.h"
#include "benchmarks/benchmarks.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "scenes/graph_profile.h"
#include "scenes/snapshot_heap.h"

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

/* One sample, whose pause takes 1000 ns and its copying 800. */
static struct bench_case *add_case(struct cases *cases, unsigned workers, double serial_ns,
                                   struct young_work *work)
{
    struct params params = {1, {{&workers_parameter, number_value(workers)}}};
    struct bench_case *one_case = case_create(&copy_benchmark, &params);
    one_case->young_work = work;
    APPEND(one_case->samples, {0});
    sample_set(one_case->samples.items, PAUSE_METRIC(PAUSE_NS), 1000);
    sample_set(one_case->samples.items, PAUSE_METRIC(OBJECT_COPY_NS), 800);
    sample_set(one_case->samples.items, PAUSE_METRIC(SERIAL_NS), serial_ns);
    APPEND(*cases, one_case);
    return one_case;
}

static double bound_for(struct young_work work, double serial_ns, unsigned workers)
{
    AUTO_FREE struct cases cases = {0};
    struct bench_case *first = add_case(&cases, 1, serial_ns, &work);
    const struct bench_case *other = add_case(&cases, workers, serial_ns, NULL);
    bound_speed_ups(&cases);
    first->young_work = NULL;
    return case_median(other, &speed_up_bound_metric);
}

static void the_bound_is_amdahls_until_the_chain_is_longer(void **state)
{
    (void)state;
    assert_near(bound_for((struct young_work){0}, 0, 256), 256, 1e-9);
    assert_near(bound_for((struct young_work){0}, 100, 9), 5, 1e-9);
    struct young_work list = {100, 3200, 100, 3200}, eight_chains = {800, 25600, 100, 3200};
    assert_near(bound_for(list, 200, 256), 1, 1e-9);
    assert_near(bound_for(list, 300, 2), 1, 1e-9); /* never a slow-down */
    assert_near(bound_for(list, 0, 256), 1.25, 1e-9); /* the 200 ns beside the copying are shared */
    assert_near(bound_for(eight_chains, 0, 4), 4, 1e-9);
    assert_near(bound_for(eight_chains, 100, 1024), 5, 1e-9);
}

static void the_chain_takes_the_lesser_of_its_two_shares(void **state)
{
    (void)state;
    assert_near(bound_for((struct young_work){100, 8000, 50, 1000}, 0, 256), 10, 1e-9);
    assert_near(bound_for((struct young_work){80, 2000, 10, 1000}, 0, 256), 10, 1e-9);
}

static void a_curve_has_the_least_of_its_serial_times(void **state)
{
    (void)state;
    static struct young_work nothing;
    AUTO_FREE struct cases cases = {0};
    add_case(&cases, 4, 300, NULL);
    const struct bench_case *first = add_case(&cases, 1, 200, &nothing);
    add_case(&cases, 2, 100, NULL);
    bound_speed_ups(&cases);
    assert_near(case_median(first, &speed_up_bound_at_256_metric), 2560.0 / 265, 1e-9);
    const struct number_map *curve = &first->speed_up_bound->by_workers;
    assert_int_equal(curve->items[0].key, 1);
    assert_int_equal(curve->items[curve->count - 1].key, 256);
    FOR_EACH (point, *curve)
        assert_near(point->value, 1 / (0.1 + 0.9 / (double)point->key), 1e-9);
}

static void there_is_no_bound_without_a_serial_time(void **state)
{
    (void)state;
    assert_true(isnan(bound_for((struct young_work){0}, NAN, 2)));
}

int main(void)
{
    const struct CMUnitTest of_heaps[] = {
        cmocka_unit_test(garbage_is_no_work),
        cmocka_unit_test(a_list_is_one_chain),
        cmocka_unit_test(of_several_chains_the_longest_counts),
        cmocka_unit_test(a_trees_chain_is_its_height),
        cmocka_unit_test(a_shared_object_is_as_deep_as_its_shortest_path),
        cmocka_unit_test(an_array_is_split_and_a_humongous_one_holds_roots),
        cmocka_unit_test(a_snapshots_old_objects_are_roots_and_its_referents_are_not),
    };
    const struct CMUnitTest of_cases[] = {
        cmocka_unit_test(the_bound_is_amdahls_until_the_chain_is_longer),
        cmocka_unit_test(the_chain_takes_the_lesser_of_its_two_shares),
        cmocka_unit_test(a_curve_has_the_least_of_its_serial_times),
        cmocka_unit_test(there_is_no_bound_without_a_serial_time),
    };
    return run_tests_in_each_layout(of_heaps) + cmocka_run_group_tests(of_cases, NULL, NULL);
}

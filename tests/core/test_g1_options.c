/* The later JDKs' changes to the g1 engine, against counts worked out by hand. */
#include "support/rig.h"
#include "support/testing.h"

#include "engine/g1/array_tasks.h"

static struct rig g1_with(const char *key, unsigned choice, unsigned workers,
                          enum layout_kind layout)
{
    struct rig_config config = {&g1_engine, workers,
                                .heap = {.bytes = 16 * MIB, .region_bytes = MIB, .layout = layout}};
    config.options.settings[engine_setting_named(&g1_engine, key) - g1_engine.settings] = choice;
    return rig_open(config);
}

static void fan_out_makes_one_task_for_each_chunk_and_reaches_every_worker(void **state)
{
    for (unsigned workers = 1; workers <= 300; workers++) {
        struct fan_out fan_out = fan_out_for(workers);
        for (size_t chunks = 1; chunks <= 700; chunks++) {
            size_t tasks = 1, most = 1;
            for (size_t chunk = 0; chunk < chunks; chunk++) {
                assert_true(tasks > 0);
                tasks = tasks - 1 + fan_out_tasks(&fan_out, chunk, chunks - chunk);
                most = max_size(most, tasks);
            }
            assert_int_equal(tasks, 0);
            assert_in_range(most, chunks >= 2 * workers ? workers : 1, workers);
        }
    }
}

static struct object *array_of_nodes(struct rig *rig, uint32_t length)
{
    struct object *array = rig_new(rig, CLASS_REFERENCE_ARRAY, length);
    for (uint32_t slot = 0; slot < length; slot++)
        rig_store(rig, array, slot, rig_node(rig, NULL, NULL));
    return array;
}

static void a_shared_array_is_scanned_once_and_keeps_its_length(void **state)
{
    static const uint32_t lengths[] = {50, 51, 100, 20049};
    for_each_layout (layout) {
        for (enum array_scheme scheme = ARRAY_FAN_OUT; scheme <= ARRAY_SPLITTER; scheme++) {
            struct rig rig = g1_with("array_tasks", scheme, 5, layout);
            for (size_t i = 0; i < COUNT_OF(lengths); i++) {
                heap_reset(rig.heap);
                rig_add_root(&rig, array_of_nodes(&rig, lengths[i]));
                assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_SLOTS], 3 * lengths[i]);
                assert_int_equal(rig.collector->engine_counters[0], 1 + lengths[i] / 50);
                assert_int_equal(object_slots(&rig.heap->view, rig_root(&rig, 0)), lengths[i]);
            }
            rig_close(&rig);
        }
    }
}

/* One worker copies an array of 120 and another takes its two tasks, step by step. */
static void the_last_user_keeps_an_array_state(void **state)
{
    struct rig rig = rig_open((struct rig_config){0});
    struct layout layout = rig.heap->view.layout;
    struct object *original = array_of_nodes(&rig, 120), *copy = array_of_nodes(&rig, 120);
    struct queue_set *set = queue_set_create(rig.pool, 16);
    for (enum array_scheme scheme = ARRAY_STATE; scheme <= ARRAY_SPLITTER; scheme++) {
        struct array_tasks copier = {scheme, fan_out_for(2), set->queues[0]}, thief = copier;
        assert_int_equal(array_first_chunk(layout, &copier, original, copy).end, 20);
        array_chunk_scanned(&copier);
        for (uint32_t start = 20; start < 120; start += 50) {
            assert_null(thief.states.free_list);
            struct array_chunk chunk = array_next_chunk(layout, &thief, queue_next(thief.queue, 0));
            assert_ptr_equal(chunk.array, copy);
            assert_int_equal(chunk.start, start);
            assert_int_equal(chunk.end, start + 50);
            assert_int_equal(*array_length_field(layout, copy), 120);
            assert_int_equal(thief.states.free_list != NULL,
                             chunk.end == 120 && scheme == ARRAY_SPLITTER);
            array_chunk_scanned(&thief);
        }
        assert_null(queue_next(thief.queue, 0));
        assert_null(copier.states.free_list);
        assert_non_null(array_state_create(&thief.states, copy, 120, 20));
        assert_int_equal(thief.states.bytes, 0);
        array_state_arena_release(&copier.states);
    }
    queue_set_destroy(set);
    rig_close(&rig);
}

/* Each array's first element is the next, which is copied while the rest of the first waits. */
static void many_array_states_live_at_once_and_the_next_pause_reuses_them(void **state)
{
    struct rig rig = g1_with("array_tasks", ARRAY_SPLITTER, 1, LAYOUT_COMPACT);
    struct object *next = NULL;
    for (int i = 0; i < 300; i++) {
        struct object *array = array_of_nodes(&rig, 51);
        rig_store(&rig, array, 0, next);
        next = array;
    }
    rig_add_root(&rig, next);
    size_t before = g1_engine.memory_bytes(rig.collector->engine);
    rig_young_pause(&rig);
    size_t after = g1_engine.memory_bytes(rig.collector->engine);
    assert_true(after - before >= 300 * sizeof(struct array_state));
    rig_young_pause(&rig);
    assert_int_equal(g1_engine.memory_bytes(rig.collector->engine), after);
    rig_close(&rig);
}

/* The sizes are a real JVM's: of {2 references, int}, Object[3] and byte[5]. */
static void hotspot_classes_give_a_jvms_sizes_even_if_defined_between_pauses(void **state)
{
    static const size_t bytes[LAYOUT_KINDS][3] = {{32, 40, 24}, {24, 32, 24}, {24, 24, 24}};
    for_each_layout (layout) {
        struct rig rig = g1_with("class_metadata", 1, 2, layout);
        rig_young_pause(&rig);
        uint32_t classes[] = {heap_define_instance_class(rig.heap, 2, 4), CLASS_REFERENCE_ARRAY,
                              CLASS_BYTE_ARRAY};
        for (size_t i = 0; i < COUNT_OF(classes); i++) {
            heap_reset(rig.heap);
            rig_add_root(&rig, rig_new(&rig, classes[i], classes[i] == CLASS_BYTE_ARRAY ? 5 : 3));
            assert_int_equal(rig_young_pause(&rig)[METRIC_COPIED_BYTES], bytes[layout][i]);
        }
        rig_close(&rig);
    }
}

/* Eight buffers of 32 KiB hold 8184 nodes, and eight of 64 KiB 16376. Fixed ones take 25. */
static void boosted_buffers_double_after_every_eighth(void **state)
{
    for (size_t more = 0; more <= 1; more++) {
        struct rig rig = g1_with("plab_growth", 1, 1, LAYOUT_WIDE);
        rig_add_root(&rig, rig_list(&rig, 8184 + 16376 + more));
        const uint64_t *values = rig_young_pause(&rig);
        assert_int_equal(values[METRIC_LAB_REFILLS], 16 + more);
        assert_int_equal(values[METRIC_USED_BYTES], (8 * 32 + 8 * 64 + more * 128) * KIB);
        rig_close(&rig);
    }
}

static void do_nothing(void *context, void *task)
{
}

static bool end_at_once(struct terminator *terminator)
{
    return true;
}

/* One of eight deques has tasks. Two random picks of seven find it two times in seven. */
static void only_a_thief_that_remembers_goes_straight_back(void **state)
{
    struct rig rig = rig_open((struct rig_config){.workers = 8});
    for (int forgets = 0; forgets <= 1; forgets++) {
        struct queue_set *set = queue_set_create(rig.pool, 1024);
        set->forgets_victims = forgets;
        for (size_t i = 0; i < 1000; i++)
            queue_push(set->queues[5], set);
        struct terminator terminator = {&(struct terminator_type){.offer = end_at_once}};
        struct work_stats stats = {0};
        while (stats.steals < 1000)
            steal_until_terminated(set, &terminator, 0, do_nothing, NULL, &stats);
        assert_near(stats.steal_attempts, forgets ? 3500 : 1020, forgets ? 400 : 20);
        queue_set_destroy(set);
    }
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fan_out_makes_one_task_for_each_chunk_and_reaches_every_worker),
        cmocka_unit_test(a_shared_array_is_scanned_once_and_keeps_its_length),
        cmocka_unit_test(the_last_user_keeps_an_array_state),
        cmocka_unit_test(many_array_states_live_at_once_and_the_next_pause_reuses_them),
        cmocka_unit_test(hotspot_classes_give_a_jvms_sizes_even_if_defined_between_pauses),
        cmocka_unit_test(boosted_buffers_double_after_every_eighth),
        cmocka_unit_test(only_a_thief_that_remembers_goes_straight_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

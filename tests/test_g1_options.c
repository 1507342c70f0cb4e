/* The later JDKs' changes to the g1 engine, against counts worked out by hand. */
#include "support/rig.h"
#include "support/testing.h"

#include "engine/g1/fan_out.h"

static struct rig g1_with(const char *key, unsigned workers)
{
    struct rig_config config = {&g1_engine, workers,
                                .heap = {.bytes = 16 * MIB, .region_bytes = MIB}};
    config.options.settings[engine_setting_named(&g1_engine, key) - g1_engine.settings] = 1;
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

static void a_fanned_out_array_is_scanned_once_and_keeps_its_length(void **state)
{
    static const uint32_t lengths[] = {50, 51, 100, 20049};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct rig rig = g1_with("array_tasks", 5);
        struct object *array = rig_new(&rig, CLASS_REFERENCE_ARRAY, lengths[i]);
        for (uint32_t slot = 0; slot < lengths[i]; slot++)
            heap_store(rig.heap, slot_of_object(&rig.heap->view, array, slot),
                       rig_node(&rig, NULL, NULL));
        rig_add_root(&rig, array);
        assert_int_equal(rig_young_pause(&rig)[METRIC_SCANNED_SLOTS], 3 * lengths[i]);
        assert_int_equal(rig.collector->engine_counters[0], 1 + lengths[i] / 50);
        assert_int_equal(*array_length_field(rig.heap->view.layout, rig_root(&rig, 0)), lengths[i]);
        rig_close(&rig);
    }
}

/* Eight buffers of 32 KiB hold 8184 nodes, and eight of 64 KiB 16376. Fixed ones take 25. */
static void boosted_buffers_double_after_every_eighth(void **state)
{
    for (size_t more = 0; more <= 1; more++) {
        struct rig rig = g1_with("plab_growth", 1);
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
        cmocka_unit_test(a_fanned_out_array_is_scanned_once_and_keeps_its_length),
        cmocka_unit_test(boosted_buffers_double_after_every_eighth),
        cmocka_unit_test(only_a_thief_that_remembers_goes_straight_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

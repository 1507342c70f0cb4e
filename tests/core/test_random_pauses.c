/* Random runs reach every rare path. EVAC_SEED=n replays one; EVAC_RUNS=n sets their number. */
#include "support/random_run.h"
#include "support/testing.h"

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static uint64_t running_seed;

static int name_unfinished_seed(void **state)
{
    if (running_seed)
        print_error("replay with EVAC_SEED=%llu\n", (unsigned long long)running_seed);
    return 0;
}

static void random_pauses_verify(void **state)
{
    static const enum metric_id paths[] = {METRIC_FAILED_OBJECTS,
                                           METRIC_OPTIONAL_SCANNED_REFS,
                                           METRIC_OPTIONAL_SCANNED_CARDS,
                                           METRIC_HUMONGOUS_RECLAIMED,
                                           METRIC_CLEARED_REFERENCES,
                                           METRIC_DEAD_WEAK_ROOTS,
                                           METRIC_REMEMBERED_CARDS,
                                           METRIC_LOGGED_CARDS_SKIPPED,
                                           METRIC_REDIRTIED_CARDS,
                                           METRIC_PROMOTED_BYTES,
                                           METRIC_HEAP_EXPANDED_BYTES,
                                           METRIC_DIRECT_ALLOCATED_BYTES,
                                           METRIC_REGION_END_WASTE_BYTES,
                                           METRIC_RETAINED_REGIONS_COLLECTED,
                                           METRIC_SWEEP_NS,
                                           METRIC_MARKED_PENDING_CARDS,
                                           METRIC_MARKED_TO_YOUNG_CARDS};
    uint64_t first = setting("EVAC_SEED", 1),
             runs = setting("EVAC_RUNS", getenv("EVAC_SEED") ? 1 : 40);
    const struct engine_type *engine;
    for_each_engine (engine) {
        struct run_totals totals = {0};
        for (running_seed = first; running_seed < first + runs; running_seed++)
            random_run(
                &(struct run_recipe){engine, running_seed, PAUSES_PER_RUN, .most_steps = 1500},
                &totals);
        running_seed = 0;
        for_each_layout (layout)
            if (runs >= 40 && totals.runs_by_layout[layout] < 5)
                fail_msg("%s met layout %d in under 5 runs", engine->name, layout);
        /* These regions are too small for an array that copy-forward would split. */
        for (size_t i = 0; runs >= 40 && engine->counters[i].name; i++)
            if (totals.counters[i] == 0 && !strstr(engine->counters[i].name, "arrays_split"))
                fail_msg("no pause of %s had any %s", engine->name, engine->counters[i].name);
        assert_true(runs < 40 ||
                    (totals.pauses[PAUSE_REMARK] > 0 && totals.pauses[PAUSE_CLEANUP] > 0 &&
                     totals.pauses[PAUSE_FULL] > 0));
        assert_true(runs < 40 || !engine->honours_pins ||
                    totals.metrics[METRIC_PINNED_OBJECTS] > 0);
        for (size_t i = 0; runs >= 40 && i < COUNT_OF(paths); i++)
            if (totals.metrics[paths[i]] == 0)
                fail_msg("no pause of %s had any %s", engine->name, metric_infos[paths[i]].key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_pauses_verify, name_unfinished_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

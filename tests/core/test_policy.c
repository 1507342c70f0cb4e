/* Each decision of the policy, against values worked by hand from G1's formulas. */
#include "support/testing.h"

#include "platform/clock.h"
#include "platform/random.h"
#include "policy/policy.h"
#include "policy/refinement.h"

#define MS 1e6
#define REGION ((double)MIB)

/* With no margin and JDK 25's seeds, a byte costs 30 ns, a young region 0.2 ms and a pause 5 ms. */
static struct policy_config plain_config(void)
{
    return (struct policy_config){
        .model = &copied_model,
        .rules = RULES_JDK_25,
        .goal_ns = 200 * MS,
        .interval_ns = 201 * MS,
        .workers = 2,
        .max_tenuring = MAX_AGE,
        .region_bytes = REGION,
        .max_regions = 1000,
        .initial_regions = 200,
    };
}

struct scene {
    struct policy policy;
    struct young_region young[64];
    struct heap_facts heap;
    struct forecast forecast;
};

static struct scene *scene_with(struct policy_config config)
{
    static struct scene scene;
    policy_release(&scene.policy);
    scene = (struct scene){
        .heap = {.capacity_regions = 200, .free_regions = 200, .young = scene.young}};
    assert_true(policy_init(&scene.policy, &config));
    scene.forecast = (struct forecast){.analytics = &scene.policy.analytics, .heap = &scene.heap};
    for (size_t i = 0; i < COUNT_OF(scene.young); i++)
        scene.young[i].content.bytes = REGION;
    return &scene;
}

/* It copies a megabyte in 6 ms. */
static struct pause_record pause_of(enum pause_kind kind)
{
    struct pause_record record;
    record_clear(&record);
    record.kind = kind;
    record.values[METRIC_PAUSE_NS] = 10 * NS_PER_MS;
    record.values[METRIC_EVACUATE_NS] = 7 * NS_PER_MS;
    record.values[METRIC_OBJECT_COPY_NS] = 6 * NS_PER_MS;
    record.values[METRIC_COPIED_BYTES] = record.values[METRIC_USED_BYTES] = 1000000;
    record.values[METRIC_EAGER_RECLAIMED_BYTES] = 0;
    return record;
}

static void the_first_pause_is_forecast_as_real_jvms_do(void **state)
{
    struct policy_config config = plain_config();
    config.sigma = 0.5;
    struct scene *scene = scene_with(config);
    assert_near(forecast_base_ns(&scene->forecast) / MS, 10.00, 0.005);
    assert_near(forecast_eden_ns(&scene->forecast, 1) / MS, 12.98, 0.005);
    config.rules = RULES_JDK_17;
    scene = scene_with(config);
    assert_near(forecast_base_ns(&scene->forecast) / MS, 10.00, 0.005);
    assert_near(forecast_eden_ns(&scene->forecast, 1) / MS, 50.73, 0.005);
}

static void survival_is_learnt_by_region_age(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct survival *eden = &scene->policy.analytics.eden;
    struct young_region three[] = {{.survived_bytes = 0.1 * REGION},
                                   {.survived_bytes = 0.2 * REGION},
                                   {.survived_bytes = 0.5 * REGION}};
    survival_learn(eden, three, 3, true, &scene->policy.config);
    assert_near(survival_rate(eden, 0), 0.43, 1e-9);
    assert_near(survival_of_youngest(eden, 5), 0.43 + 0.2 + 3 * 0.1, 1e-9);

    struct young_region two[] = {{.survived_bytes = 0.4 * REGION},
                                 {.survived_bytes = 0.43 * REGION}};
    survival_learn(eden, two, 2, false, &scene->policy.config);
    assert_near(survival_rate(eden, 1), 0.26, 1e-9);
    assert_near(survival_rate(eden, 2), 0.1, 1e-9);
    survival_learn(eden, two, 2, true, &scene->policy.config);
    assert_near(survival_rate(eden, 9), 0.19, 1e-9);

    scene->policy.config.sigma = 100;
    survival_learn(eden, two, 2, true, &scene->policy.config);
    assert_near(survival_rate(eden, 0), 1, 0);
}

static void a_pause_is_split_into_its_rates(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct analytics *analytics = &scene->policy.analytics;
    scene->heap.eden_regions = 4;
    scene->heap.young_cards = 400;
    scene->heap.pending_cards = 100;
    struct pause_record record = pause_of(PAUSE_YOUNG);
    const uint64_t values[][2] = {
        {METRIC_COLLECTION_SET_REGIONS, 4},   {METRIC_CHOOSE_COLLECTION_SET_NS, 40000},
        {METRIC_FREE_YOUNG_NS, 360000},       {METRIC_FREE_COLLECTION_SET_NS, 500000},
        {METRIC_MERGE_HEAP_ROOTS_NS, 500000}, {METRIC_REMEMBERED_CARDS, 200},
        {METRIC_LOGGED_CARDS, 100},           {METRIC_REMEMBERED_SETS_NS, 20000},
        {METRIC_LOG_BUFFERS_NS, 10000},       {METRIC_SCANNED_CARDS, 300},
        {METRIC_SCAN_HEAP_ROOTS_NS, 600000},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        record.values[values[i][0]] = values[i][1];
    analytics_learn(analytics, &scene->heap, 0, &record, 8 * MS);
    assert_near(analytics->allocation_rate.mean * MS, 0.5, 1e-9);
    assert_near(analytics->constant_ns.mean / MS, 5 + 0.3 * (2 - 5), 1e-9);
    assert_near(analytics->ns_per_young_region.mean / MS, 0.2 + 0.3 * (0.1 - 0.2), 1e-9);
    assert_near(analytics_young_cards(analytics), 400 + 0.3 * 400, 1e-9);
    assert_near(analytics_copy_ns(analytics, (struct copy_work){.bytes = 1000}, false), 6000, 1e-6);

    /* 100 ns to merge each of 1100 cards; 2 us to scan the 100 pending and half of the rest. */
    scene->forecast.pending_cards = 100;
    scene->forecast.young_cards = 1000;
    assert_near(forecast_base_ns(&scene->forecast) / MS, 4.1 + 0.11 + 1.2, 1e-9);

    record.evacuation_failed = true;
    record.values[METRIC_OBJECT_COPY_NS] *= 100;
    analytics_learn(analytics, &scene->heap, 0, &record, 8 * MS);
    assert_near(analytics_copy_ns(analytics, (struct copy_work){.bytes = 1000}, false), 6000, 1e-6);
    assert_int_equal(analytics->allocation_rate.count, 1);
}

static void skipped_samples_leave_used_guarded_its_seed_or_its_last_cost(void **state)
{
    struct policy_config config = plain_config();
    config.model = &used_guarded_model;
    struct scene *scene = scene_with(config);
    struct analytics *analytics = &scene->policy.analytics;
    const struct copy_work work = {.bytes = 1000};
    struct pause_record sound = pause_of(PAUSE_YOUNG), skipped = sound;
    skipped.values[METRIC_EAGER_RECLAIMED_BYTES] = 2000000;
    analytics_learn(analytics, &scene->heap, 0, &skipped, MS);
    assert_near(analytics_copy_ns(analytics, work, false), 30000, 1e-6);

    analytics_learn(analytics, &scene->heap, 0, &sound, MS);
    for (int pause = 0; pause < 8; pause++) {
        skipped.marking = pause % 2;
        analytics_learn(analytics, &scene->heap, 0, &skipped, MS);
    }
    assert_near(analytics_copy_ns(analytics, work, false), 6000, 1e-6);
    assert_near(analytics_copy_ns(analytics, work, true), 1.1 * 6000, 1e-6);
}

static void only_jdk_25_drops_the_seed_of_the_scan_ratio(void **state)
{
    for (enum policy_rules rules = RULES_JDK_14; rules <= RULES_JDK_25; rules++) {
        struct policy_config config = plain_config();
        config.rules = rules;
        struct scene *scene = scene_with(config);
        struct analytics *analytics = &scene->policy.analytics;
        assert_near(analytics_scanned_share(analytics, false), 1, 0);
        scene->heap.young_cards = 400;
        struct pause_record record = pause_of(PAUSE_YOUNG);
        record.values[METRIC_REMEMBERED_CARDS] = 100;
        analytics_learn(analytics, &scene->heap, 0, &record, MS);
        assert_near(analytics_scanned_share(analytics, false),
                    rules == RULES_JDK_25 ? 0.25 : 1 + 0.3 * (0.25 - 1), 1e-9);
    }
}

static void pending_cards_are_charged_for_their_scan_from_jdk_21(void **state)
{
    for (enum policy_rules rules = RULES_JDK_14; rules <= RULES_JDK_25; rules++) {
        struct policy_config config = plain_config();
        config.rules = rules;
        struct scene *scene = scene_with(config);
        scene->forecast.pending_cards = 100; /* at the seed's 10 us each */
        assert_near(forecast_base_ns(&scene->forecast) / MS, rules >= RULES_JDK_21 ? 6 : 5, 1e-9);
    }
}

static void marking_has_its_own_copy_cost_from_its_third_pause(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct analytics *analytics = &scene->policy.analytics;
    struct pause_record record = pause_of(PAUSE_YOUNG);
    analytics_learn(analytics, &scene->heap, 0, &record, MS);
    record.marking = true;
    record.values[METRIC_OBJECT_COPY_NS] = 9 * NS_PER_MS;
    for (int pauses = 0; pauses <= 3; pauses++) {
        assert_near(analytics_copy_ns(analytics, (struct copy_work){.bytes = 1}, true),
                    pauses < 3 ? 6.6 : 9, 1e-9);
        analytics_learn(analytics, &scene->heap, 0, &record, MS);
    }
    assert_near(analytics_copy_ns(analytics, (struct copy_work){.bytes = 1}, false), 6, 1e-9);
}

static void pause_ratios_cover_the_last_ten(void **state)
{
    struct analytics *analytics = &scene_with(plain_config())->policy.analytics;
    for (int pause = 1; pause <= 15; pause++)
        analytics_add_pause_time(analytics, 100 * pause, pause < 15 ? 5 : 25);
    assert_near(analytics_long_pause_ratio(analytics), (9 * 5 + 25) / 1000.0, 1e-12);
    assert_near(analytics_short_pause_ratio(analytics), 0.25, 1e-12);
}

/* A region costs 0.4 * 1 MiB * 30 ns + 0.2 ms = 12.783 ms. Of 200 regions, 20 are the reserve. */
static void eden_is_the_largest_that_fits(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct policy_config *config = &scene->policy.config;
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 15);
    config->goal_ns = 100 * MS; /* room for 7, but 5% of the heap is the least */
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 10);
    config->goal_ns = 10000 * MS; /* 2.2 * 0.4 e <= 180 - e */
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 95);

    struct survival_age *newest = scene->policy.analytics.eden.by_age;
    newest->rate = newest->accumulated = 0.01;
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 120);
    scene->heap.survivor_regions = 5; /* 2.2 * 0.01 e <= 80 - e gives 78 */
    struct young_target short_of_space = choose_young_target(&scene->forecast, 100, 0);
    assert_int_equal(short_of_space.unrestrained, 83);
    assert_int_equal(short_of_space.regions, 80);

    config->fast_regions = 45;
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 40);
    config->fast_regions = 0;
    scene->forecast.is_mixed = true;
    assert_int_equal(choose_young_target(&scene->forecast, 200, 0).regions, 10);
    for (int sample = 0; sample < 4; sample++) { /* a region a millisecond must last out the MMU */
        assert_int_equal(choose_young_target(&scene->forecast, 200, 29.5 * MS).regions, 10);
        sequence_add(&scene->policy.analytics.allocation_rate, 1 / MS);
    }
    assert_int_equal(choose_young_target(&scene->forecast, 200, 29.5 * MS).regions, 5 + 30);
}

/* 5000 cards are taken as 5500, at 10 us each: (200 - 5 - 55) / 12.783. */
static void growing_remembered_sets_shrink_the_target(void **state)
{
    struct scene *scene = scene_with(plain_config());
    policy_size_young(&scene->policy, &scene->heap, 0);
    policy_revise_young(&scene->policy, &scene->heap);
    assert_int_equal(scene->policy.young.regions, 15);
    scene->heap.young_cards = 5000;
    policy_revise_young(&scene->policy, &scene->heap);
    assert_int_equal(scene->policy.young.regions, 10);
    scene->heap.young_cards = 50000;
    scene->heap.eden_regions = 13;
    policy_revise_young(&scene->policy, &scene->heap);
    assert_int_equal(scene->policy.young.regions, 13);
}

static void eden_work_comes_from_the_regions_allocated(void **state)
{
    struct scene *scene = scene_with(plain_config());
    scene->heap.eden_regions = 3; /* the third is still being filled */
    scene->young[0].content.objects = 1000;
    scene->young[1].content.objects = 30000;
    scene->young[2].content.objects = 7;
    struct copy_work work = forecast_eden_work(&scene->forecast, 10);
    assert_near(work.bytes, 4 * REGION, 1e-6);
    assert_near(work.objects, 0.4 * (1000 + 9 * 30000), 1e-6);
}

static void survivors_may_fill_half_their_space(void **state)
{
    struct policy_config config = plain_config();
    uint64_t ages[MAX_AGE + 1] = {0, 2 * MIB, 3 * MIB};
    assert_int_equal(choose_tenuring(&config, 73, 100, ages).threshold, MAX_AGE);
    assert_int_equal(choose_tenuring(&config, 73, 100, ages).max_survivor_regions, 10);
    assert_int_equal(choose_tenuring(&config, 73, 4, ages).max_survivor_regions, 4);
    assert_int_equal(choose_tenuring(&config, 72, 100, ages).threshold, 2);
    ages[7] = 8;
    assert_int_equal(choose_tenuring(&config, 73, 100, ages).threshold, 7);
    config.max_tenuring = 3;
    assert_int_equal(choose_tenuring(&config, 73, 100, ages).threshold, 3);
}

/* Against a timeline of whole ticks, tried tick by tick. */
static void the_mmu_delay_is_the_shortest_that_keeps_the_promise(void **state)
{
    struct policy_config config = {.goal_ns = 10, .interval_ns = 100};
    struct random random = {1};
    struct mmu_tracker tracker = {0};
    static bool is_paused[8000];
    for (int now = 100; now < 7000;) {
        int length = 1 + (int)random_below(&random, 8), wanted = 1 + (int)random_below(&random, 14),
            delay = 0;
        mmu_add_pause(&tracker, now, now + length);
        memset(&is_paused[now], true, length);
        now += length + (int)random_below(&random, 60);
        for (int capped = (int)min_size(wanted, 10);; delay++) {
            int paused = capped;
            for (int tick = now + delay + capped - 100; tick < now; tick++)
                paused += is_paused[tick];
            if (paused <= 10)
                break;
        }
        assert_near(mmu_delay_ns(&tracker, &config, now, wanted), delay, 0);
    }
}

static void marking_starts_early_enough_to_finish(void **state)
{
    struct policy_config config = plain_config();
    struct ihop ihop = {0};
    for (int sample = 0; sample < 3; sample++) {
        assert_near(ihop_threshold_bytes(&ihop, &config, 1000) / REGION, 450, 1e-9);
        ihop_add_marking_time(&ihop, 2000 * MS);
        ihop_add_allocation(&ihop, 50 * REGION, 1000 * MS, 100 * REGION);
    }
    assert_near(ihop_threshold_bytes(&ihop, &config, 1000) / REGION, 850 - 100 - 100, 1e-6);
    assert_near(ihop_threshold_bytes(&ihop, &config, 500) / REGION, 475 - 100 - 100, 1e-6);
    assert_near(ihop_threshold_bytes(&ihop, &config, 100), 0, 0);
    ihop_add_marking_time(&ihop, 4000 * MS);
    assert_near(ihop_threshold_bytes(&ihop, &config, 1000) / REGION, 850 - 105 - 100, 1e-6);
    config.fast_regions = 400;
    assert_near(ihop_threshold_bytes(&ihop, &config, 1000) / REGION, 510 - 105, 1e-6);
    config.fast_regions = 0;
    config.static_ihop = true;
    assert_near(ihop_threshold_bytes(&ihop, &config, 1000) / REGION, 450, 1e-9);
}

/* Each costs 100000 * 30 ns + 0.7 ms = 3.7 ms, and frees 0.905 regions. */
static struct candidates *sixteen_candidates(struct scene *scene)
{
    struct candidates *candidates = &scene->policy.candidates;
    for (candidates->count = 0; candidates->count < 16; candidates->count++)
        candidates->regions[candidates->count] = (struct old_region){candidates->count, 100000};
    candidates_rank(candidates, &scene->forecast);
    return candidates;
}

static void assert_choice(struct scene *scene, double time_left_ms, size_t initial, size_t optional)
{
    struct old_choice choice =
        candidates_choose(&scene->policy.candidates, &scene->forecast, time_left_ms * MS);
    assert_int_equal(choice.initial, initial);
    assert_int_equal(choice.optional, optional);
}

static void old_regions_are_taken_while_time_is_left(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct policy_config *config = &scene->policy.config;
    struct candidates *candidates = sixteen_candidates(scene);
    assert_choice(scene, 0, 2, 0);
    assert_choice(scene, 20, 4, 1);
    config->all_regions_initial = true;
    assert_choice(scene, 20, 5, 0);
    config->all_regions_initial = false;
    assert_choice(scene, 1000, 16, 0);
    config->goal_ns = 20 * MS; /* 0.75 * (20 - 4) = 12 ms */
    assert_int_equal(candidates_grant(candidates->regions, 16, &scene->forecast, 4 * MS), 3);
    assert_int_equal(candidates_grant(candidates->regions, 16, &scene->forecast, 21 * MS), 0);

    config->rules = RULES_JDK_17;
    assert_choice(scene, 1000, 16, 0);
    config->rules = RULES_JDK_14; /* eleven hold under 5% of 200 regions */
    assert_choice(scene, 1000, 5, 0);
    candidates->next = 4;
    assert_true(candidates_repay_a_pause(candidates, config, 200));
    candidates->next = 5;
    assert_false(candidates_repay_a_pause(candidates, config, 200));
    scene->heap.capacity_regions = 61;
    assert_choice(scene, 1000, 7, 0);
    config->fixed_eden_regions = 1;
    assert_choice(scene, 1000, 2, 0);
}

static void the_count_target_sets_the_least_that_a_mixed_pause_takes(void **state)
{
    struct scene *scene = scene_with(plain_config());
    const size_t targets[] = {1, 3, 16, 100}, least[] = {16, 6, 1, 1};
    for (size_t i = 0; i < 4; i++) {
        scene->policy.config.mixed_pauses = targets[i];
        sixteen_candidates(scene);
        assert_choice(scene, 0, least[i], 0);
    }
}

static void increments_take_the_regions_after_the_initial_ones(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct candidates *candidates = sixteen_candidates(scene);
    scene->policy.phase = PHASE_MIXED;
    scene->policy.config.goal_ns = 20 * MS;
    scene->policy.choice.old = (struct old_choice){.initial = 3, .optional = 4};
    candidates->next = 2;
    candidates->regions[2 + 3 + 2].live_bytes = 1000000; /* 30.7 ms */
    assert_int_equal(policy_grant(&scene->policy, &scene->heap, 0, 0), 2);
    assert_int_equal(policy_grant(&scene->policy, &scene->heap, 2, 0), 0);
    assert_int_equal(policy_grant(&scene->policy, &scene->heap, 3, 0), 1);
}

/* At 3.7 ms each, ten fit in a fifth of the goal. The emptiest is pinned. */
static void retained_regions_get_a_fifth_of_the_goal(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct retained *retained = &scene->policy.retained;
    for (uint32_t i = 0; i < 16; i++)
        retained->regions[retained->count++] = (struct retained_region){{i, 100000}};
    retained->regions[0] = (struct retained_region){{0, 10}, .is_pinned = true};
    retained->regions[7].old.live_bytes = 99000;
    assert_int_equal(retained_choose(retained, &scene->forecast, 200 * MS).taken, 10);
    assert_int_equal(retained_choose(retained, &scene->forecast, 12 * MS).taken, 3);
    assert_int_equal(retained_choose(retained, &scene->forecast, 0).taken, 1);
    assert_int_equal(retained->regions[0].old.index, 7);
}

static void candidates_are_ranked_by_bytes_freed_per_time(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct candidates *candidates = sixteen_candidates(scene);
    candidates->regions[3].live_bytes = 1000;
    candidates->regions[5] = (struct old_region){5, 1000, .cards = 1000}; /* 10 ms of cards */
    candidates_rank(candidates, &scene->forecast);
    assert_int_equal(candidates->regions[0].index, 3);
    assert_int_equal(candidates->regions[15].index, 5);
    assert_true(is_worth_collecting(&scene->policy.config, 891289));
    assert_false(is_worth_collecting(&scene->policy.config, 891290));
}

/* Which of 20 pauses expands 600 of 1000 regions, and by how many. Ratios are in GC time goals. */
static void assert_expansion(int offences, double short_ratio, double long_ratio, int when,
                             uint32_t regions)
{
    struct policy_config config = plain_config();
    struct heap_sizing sizing = {0};
    for (int pause = 1; pause <= 20; pause++)
        assert_int_equal(choose_expansion(&sizing, &config, 600,
                                          pause <= offences ? short_ratio / 13 : 0,
                                          long_ratio / 13),
                         pause == when ? regions : 0);
}

static void the_heap_grows_when_pauses_take_too_much_time(void **state)
{
    struct policy_config config = plain_config();
    assert_near(pause_ratio_threshold(&config, 600), 1 / 13.0, 1e-12);
    assert_near(pause_ratio_threshold(&config, 250), 1 / 26.0, 1e-12);
    assert_near(pause_ratio_threshold(&config, 10), 0.01, 1e-12);
    assert_expansion(4, 2.25, 0, 4, 80);
    assert_expansion(4, 1.51, 0, 4, 41);
    assert_expansion(4, 1.01, 0, 4, 16);
    assert_expansion(4, 3.51, 0, 4, 121);
    assert_expansion(4, 9, 0, 4, 160);
    assert_expansion(3, 9, 0.9, 0, 0);
    assert_expansion(1, 9, 2.25, 11, 80);
}

static void refinement_leaves_what_a_tenth_of_the_goal_can_scan(void **state)
{
    struct policy_config config = plain_config();
    struct pause_record record = pause_of(PAUSE_YOUNG);
    assert_near(first_refinement_target(&config), 512, 0);
    record.values[METRIC_LOGGED_CARDS] = record.values[METRIC_REMEMBERED_CARDS] = 600;
    record.values[METRIC_SCAN_HEAP_ROOTS_NS] = 39 * NS_PER_MS;
    assert_near(next_refinement_target(&config, 512, &record), 563, 0);
    assert_near(next_refinement_target(&config, 600, &record), 600, 0);
    record.values[METRIC_LOG_BUFFERS_NS] = NS_PER_MS;
    assert_near(next_refinement_target(&config, 512, &record), 460, 0);
}

static enum pause_kind run_pause(struct scene *scene)
{
    struct pause_record record = pause_of(policy_choose_pause(&scene->policy, &scene->heap)->kind);
    policy_mutator_ran(&scene->policy, 100 * MS);
    policy_learn(&scene->policy, &scene->heap, &record, (uint64_t[MAX_AGE + 1]){0}, 1000 * MS);
    return record.kind;
}

static void a_cycle_goes_through_its_phases_in_order(void **state)
{
    struct scene *scene = scene_with(plain_config());
    struct policy *policy = &scene->policy;
    scene->heap.old_regions = 90;
    assert_false(policy_consider_marking(policy, &scene->heap, ""));
    scene->heap.humongous_regions = 1;
    assert_true(policy_consider_marking(policy, &scene->heap, ""));
    assert_int_equal(run_pause(scene), PAUSE_CONCURRENT_START);
    assert_false(policy_consider_marking(policy, &scene->heap, ""));
    assert_int_equal(run_pause(scene), PAUSE_YOUNG);

    sixteen_candidates(scene);
    struct pause_record cleanup = pause_of(PAUSE_CLEANUP);
    policy_note_pause(policy, &scene->heap, &cleanup, 1000 * MS);
    assert_int_equal(run_pause(scene), PAUSE_YOUNG);
    assert_int_equal(run_pause(scene), PAUSE_MIXED);
    assert_near(policy->ihop.marking_ns.mean, 300 * MS, 0);
    assert_int_equal(run_pause(scene), PAUSE_YOUNG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_pause_is_forecast_as_real_jvms_do),
        cmocka_unit_test(survival_is_learnt_by_region_age),
        cmocka_unit_test(a_pause_is_split_into_its_rates),
        cmocka_unit_test(skipped_samples_leave_used_guarded_its_seed_or_its_last_cost),
        cmocka_unit_test(only_jdk_25_drops_the_seed_of_the_scan_ratio),
        cmocka_unit_test(pending_cards_are_charged_for_their_scan_from_jdk_21),
        cmocka_unit_test(marking_has_its_own_copy_cost_from_its_third_pause),
        cmocka_unit_test(pause_ratios_cover_the_last_ten),
        cmocka_unit_test(eden_is_the_largest_that_fits),
        cmocka_unit_test(growing_remembered_sets_shrink_the_target),
        cmocka_unit_test(eden_work_comes_from_the_regions_allocated),
        cmocka_unit_test(survivors_may_fill_half_their_space),
        cmocka_unit_test(the_mmu_delay_is_the_shortest_that_keeps_the_promise),
        cmocka_unit_test(marking_starts_early_enough_to_finish),
        cmocka_unit_test(old_regions_are_taken_while_time_is_left),
        cmocka_unit_test(the_count_target_sets_the_least_that_a_mixed_pause_takes),
        cmocka_unit_test(increments_take_the_regions_after_the_initial_ones),
        cmocka_unit_test(retained_regions_get_a_fifth_of_the_goal),
        cmocka_unit_test(candidates_are_ranked_by_bytes_freed_per_time),
        cmocka_unit_test(the_heap_grows_when_pauses_take_too_much_time),
        cmocka_unit_test(refinement_leaves_what_a_tenth_of_the_goal_can_scan),
        cmocka_unit_test(a_cycle_goes_through_its_phases_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

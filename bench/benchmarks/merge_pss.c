/*
 * The pause's own merge, on more states and regions than this machine's heap need have. The pinned
 * workers write the states just before, so the merge pays the misses that it would after a pause.
 */
#include "benchmarks/benchmarks.h"

#include "engine/copy_forward/statistics.h"
#include "model/parameters.h"
#include "model/summary.h"
#include "pause/merge.h"
#include "platform/clock.h"
#include "render/figures/figure.h"
#include "trial/trial.h"

#include <stdlib.h>

struct scene {
    struct pool *pool;
    struct thread_state **states;
    uint64_t state_count;
    uint64_t counters;
    uint64_t round;
    struct merge merge;
    struct statistics *statistics; /* the states', then the total */
    pthread_mutex_t lock;
};

/* Counter c of state s holds s + c + round words, so that every total has a closed form. */
static void write_states(void *context, unsigned worker)
{
    const struct scene *scene = context;
    for (size_t s = worker; s < scene->state_count; s += scene->pool->size) {
        struct thread_state *state = scene->states[s];
        uint64_t first = (s + scene->round) * WORD_BYTES;
        for (size_t c = 0, counters = scene->counters; c < counters; c++)
            state->surviving_bytes[c] = first + c * WORD_BYTES;
        for (size_t age = 0; age <= MAX_AGE; age++)
            state->age_bytes[age] = first + age * WORD_BYTES;
        for (enum space space = 0; space < SPACE_COUNT; space++)
            state->labs.stats[space] =
                (struct lab_stats){.wasted_bytes = first, .undo_waste_bytes = first + WORD_BYTES};
    }
}

/* first + (first + 1) + ... for `count` terms, in words. */
static uint64_t series_bytes(uint64_t first, uint64_t count)
{
    return (count * first + count * (count - 1) / 2) * WORD_BYTES;
}

static bool totals_are_right(const struct scene *scene)
{
    const struct merge *merge = &scene->merge;
    uint64_t round = scene->round, states = scene->state_count;
    bool right = true;
    for (size_t c = 0; c < scene->counters; c++)
        right &= merge->surviving_bytes[c] == series_bytes(c + round, states);
    for (size_t s = 0; s < states; s++)
        right &= merged_copied_bytes(merge, s, 0) == series_bytes(s + round, scene->counters);
    for (size_t age = 0; age <= MAX_AGE; age++)
        right &= merge->age_bytes[age] == series_bytes(age + round, states);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        right &= merge->labs[space].wasted_bytes == series_bytes(round, states) &&
                 merge->labs[space].undo_waste_bytes == series_bytes(round + 1, states);
    return right;
}

static void merge_on_one_thread(struct scene *scene)
{
    merge_serially(&scene->merge);
}

static void merge_in_slices(struct scene *scene)
{
    merge_in_parallel(&scene->merge, scene->pool);
}

static void write_statistics(void *context, unsigned worker)
{
    const struct scene *scene = context;
    for (size_t s = worker; s < scene->state_count; s += scene->pool->size)
        for (size_t i = 0; i < STATISTIC_COUNT; i++)
            scene->statistics[s].values[i] = (s + scene->round) * WORD_BYTES;
}

static void add_own_statistics(void *context, unsigned worker)
{
    struct scene *scene = context;
    for (size_t s = worker; s < scene->state_count; s += scene->pool->size)
        statistics_merge(&scene->statistics[scene->state_count], &scene->lock,
                         &scene->statistics[s]);
}

static void merge_under_one_lock(struct scene *scene)
{
    statistics_clear(&scene->statistics[scene->state_count]);
    pool_run(scene->pool, add_own_statistics, scene);
}

static bool statistics_are_right(const struct scene *scene)
{
    const uint64_t *total = scene->statistics[scene->state_count].values;
    uint64_t each = series_bytes(scene->round, scene->state_count);
    return total[STAT_COPY_BYTES_EDEN] == each && total[STAT_COPY_BYTES_TOTAL] == 2 * each &&
           total[STAT_TOTAL_STALL_TIME_NS] == 6 * each && total[STAT_FREE_MEMORY_AFTER] == 0;
}

static const struct contender {
    struct name name;
    pool_task *write;
    void (*merge)(struct scene *scene);
    bool (*is_right)(const struct scene *scene);
    size_t counters; /* in a state; 0 for one a region */
} contenders[] = {
    {{"serial", "on one thread"}, write_states, merge_on_one_thread, totals_are_right, 0},
    {{"parallel", "on all workers"}, write_states, merge_in_slices, totals_are_right, 0},
    {{"copy-forward", "merge-pss only: each worker adds OpenJ9's statistics under one lock"},
     write_statistics,
     merge_under_one_lock,
     statistics_are_right,
     STATISTIC_COUNT},
    {{0}, NULL, NULL, NULL, 0},
};

struct name merge_names(size_t index)
{
    return contenders[index].name;
}

static bool run_rounds(struct scene *scene, struct trial *trial, struct evac_error *error)
{
    const struct contender *contender =
        &contenders[name_index(merge_names, get_text(trial->params, "merge"))];
    scene->merge.layout.partition_start[1] = scene->counters;
    for (; scene->round <= trial->samples; scene->round++) {
        pool_run(scene->pool, contender->write, scene);
        counters_start(trial->counters);
        uint64_t start = now_ns();
        contender->merge(scene);
        uint64_t elapsed = now_ns() - start;
        counters_stop(trial->counters);

        if (!contender->is_right(scene))
            return FAIL(error, "verification failed: the merged totals are wrong");
        if (scene->round == 0)
            continue;
        json_t *sample = trial_add_sample(trial);
        set_count(sample, "merge_pss_ns", elapsed);
        set_count(sample, "merged_counters",
                  scene->state_count *
                      (contender->counters ? contender->counters : scene->counters));
    }
    return true;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct scene scene = {
        .pool = trial->pool,
        .state_count = get_count(trial->params, "states"),
        .counters = get_count(trial->params, "regions") + 1, /* and one for all old regions */
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    scene.statistics = allocate(scene.state_count + 1, sizeof *scene.statistics);
    scene.states = allocate(scene.state_count, sizeof(struct thread_state *));
    bool done = merge_init(&scene.merge, scene.states, scene.state_count, scene.counters, 1);
    for (unsigned s = 0; done && s < scene.state_count; s++)
        done = (scene.states[s] =
                    thread_state_create(scene.pool, s % scene.pool->size, scene.counters)) != NULL;
    done = done ? run_rounds(&scene, trial, error) : FAIL(error, "out of memory for the states");

    for (size_t s = 0; s < scene.state_count; s++)
        thread_state_destroy(scene.states[s]);
    free(scene.states);
    free(scene.statistics);
    merge_release(&scene.merge);
    return done;
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    (void)machine;
    (void)error;
    if (!get_text(params, "merge"))
        set_text(params, "merge", "serial");
    return true;
}

static uint64_t memory_bytes(const json_t *params)
{
    return (get_count(params, "states") + 1) *
           (get_count(params, "regions") * sizeof(uint64_t) + 4 * KIB);
}

static double ns_per_counter(const json_t *sample)
{
    return get_number(sample, "merge_pss_ns") / get_number(sample, "merged_counters");
}

static void conclude(json_t *cases)
{
    summarise_speed_up(cases, "merge_pss_ns", "speed_over_serial", "merge", json_string("serial"));
}

static const struct figure figures[] = {
    {
        .name = "merge-cost",
        .title = "Cost of merging per-thread state",
        .caption =
            "The cost follows states x young regions, whatever was copied. The parallel merge "
            "must first wake the pool. So must copy-forward's, which has no counter for a region.",
        .kind = CHART_LINES,
        .across = "states",
        .series = "merge",
        .metric = "merge_pss_ns",
        .x = {"worker states", SCALE_DOUBLING},
        .y = {"merge time (µs)", SCALE_LOG, 1e3},
    },
    {0},
};

const struct benchmark merge_pss_benchmark = {
    .name = "merge-pss",
    .summary = "merging the workers' survivor counts, age tables and buffer statistics",
    .defaults =
        (const struct setting[]){
            {"regions", "128,2048,32768"},
            {"states", "1,4,16,64,256,1024"},
            {"workers", "all"},
            {"placement", "compact"},
            {"merge", "all"},
            {"samples", "11"},
            {"forks", "7"},
            {0},
        },
    .quick = (const struct setting[]){{"states", "1,8,64,1024"},
                                      {"workers", "2?,16?"},
                                      {"samples", "5"},
                                      {"forks", "3"},
                                      {0}},
    .full = (const struct setting[]){{"workers", "grid,boundaries"}, {0}},
    .metrics =
        (const struct bench_metric[]){
            {"merge_pss_ns", UNIT_NS, "merge time", NULL, NULL},
            {"ns_per_counter", UNIT_RATIO, "ns/counter", "over states x regions", ns_per_counter},
            {"speed_over_serial", UNIT_RATIO, "vs serial", "over the serial merge", NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .conclude = conclude,
};

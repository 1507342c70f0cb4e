/*
 * The merge of per-thread states, by the pause's own code, with any number of states and regions.
 * The pinned workers write the states just before, so the merge has the cache misses of a real one.
 * With --set-up, each round first clears the states, as the start of a pause does.
 */
#include "benchmarks/benchmarks.h"

#include "engine/copy_forward/statistics.h"
#include "model/summary.h"
#include "pause/merge.h"
#include "platform/clock.h"
#include "render/figures/figure.h"
#include "render/table.h"
#include "trial/heap_setup.h"
#include "trial/trial.h"

DEFINE_PARAMETER(states, "per-thread states to merge", .min = 1, .max = MAX_WORKERS);
DEFINE_PARAMETER(regions, "young regions, each with a counter in every state", .min = 1,
                 .max = 1 << 20);

enum { SET_UP_SERIAL, SET_UP_PARALLEL };
DEFINE_PARAMETER(
    set_up, "also time clearing the states (auto: do not)",
    .choices = CHOICES([SET_UP_SERIAL] = {"serial", "on the coordinator, as up to JDK 8"},
                       [SET_UP_PARALLEL] = {"parallel", "on the workers, as from JDK 9"}),
    .has_auto = true, .needs_label = true);

DEFINE_METRIC(set_up_ns, "clearing the states and waking the workers");
static DEFINE_METRIC(merged_counters, "the counters of all states");
static DEFINE_METRIC(ns_per_counter, "over states x regions",
                     .quotient = {PAUSE_METRIC(MERGE_PSS_NS), &merged_counters_metric});
DEFINE_METRIC(speed_over_serial, "over the serial form", .unit = UNIT_RATIO);

struct scene {
    struct pool *pool;
    struct thread_state **states;
    uint64_t state_count;
    uint64_t counters;
    uint64_t round;
    bool workers_set_up;
    struct merge merge;
    struct statistics *statistics; /* copy-forward's: one for each state, then the total */
    pthread_mutex_t lock;
};

static void start_worker(void *context, unsigned worker)
{
    const struct scene *scene = context;
    if (scene->workers_set_up)
        for (size_t s = worker; s < scene->state_count; s += scene->pool->size)
            thread_state_clear(scene->states[s], scene->counters);
}

/* Until every worker could start to copy. A pause wakes them in either case, so both pay for it. */
static uint64_t time_set_up(struct scene *scene)
{
    uint64_t start = now_ns();
    if (!scene->workers_set_up)
        for (size_t s = 0; s < scene->state_count; s++)
            thread_state_clear(scene->states[s], scene->counters);
    pool_run(scene->pool, start_worker, scene);
    return now_ns() - start;
}

static bool states_are_clear(const struct scene *scene)
{
    uint64_t bits = 0;
    for (size_t s = 0; s < scene->state_count; s++)
        for (size_t c = 0; c < scene->counters; c++)
            bits |= scene->states[s]->surviving_bytes[c];
    return bits == 0;
}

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
        right &= merge->sums.age_bytes[age] == series_bytes(age + round, states);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        right &= merge->sums.labs[space].wasted_bytes == series_bytes(round, states) &&
                 merge->sums.labs[space].undo_waste_bytes == series_bytes(round + 1, states);
    return right;
}

static void merge_on_one_thread(struct scene *scene)
{
    merge_serially(&scene->merge);
}

static void merge_in_slices(struct scene *scene)
{
    merge_in_parallel(&scene->merge, scene->pool, scene->pool->size);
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

static const struct variant {
    pool_task *write;
    void (*merge)(struct scene *scene);
    bool (*is_right)(const struct scene *scene);
    size_t counters; /* in a state; 0 if it has one for each region */
} variants[] = {
    [MERGE_SERIAL] = {write_states, merge_on_one_thread, totals_are_right, 0},
    [MERGE_PARALLEL] = {write_states, merge_in_slices, totals_are_right, 0},
    [MERGE_COPY_FORWARD] = {write_statistics, merge_under_one_lock, statistics_are_right,
                            STATISTIC_COUNT},
};

static bool run_rounds(struct scene *scene, struct trial *trial, struct evac_error *error)
{
    const struct variant *variant = &variants[param_choice(trial->params, &merge_parameter)];
    scene->merge.layout.partition_start[1] = scene->counters;
    bool sets_up = has_param(trial->params, &set_up_parameter);
    for (; scene->round <= trial->samples; scene->round++) {
        uint64_t set_up_ns = sets_up ? time_set_up(scene) : 0;
        if (sets_up && !states_are_clear(scene))
            return FAIL(error, "verification failed: the set-up left a counter uncleared");
        pool_run(scene->pool, variant->write, scene);
        merge_clear(&scene->merge);
        trial_begin_interval(trial, scene->round > 0);
        uint64_t start = now_ns();
        variant->merge(scene);
        uint64_t elapsed = now_ns() - start;
        trial_end_interval(trial);

        if (!variant->is_right(scene))
            return FAIL(error, "verification failed: the merged totals are wrong");
        if (scene->round == 0)
            continue;
        struct sample *sample = trial_add_sample(trial);
        sample_set_count(sample, PAUSE_METRIC(MERGE_PSS_NS), elapsed);
        if (sets_up)
            sample_set_count(sample, &set_up_ns_metric, set_up_ns);
        sample_set_count(sample, &merged_counters_metric,
                         scene->state_count *
                             (variant->counters ? variant->counters : scene->counters));
    }
    return true;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct scene scene = {
        .pool = trial->pool,
        .state_count = param_count(trial->params, &states_parameter),
        .counters =
            param_count(trial->params, &regions_parameter) + 1, /* and one for all old regions */
        .workers_set_up = param_choice(trial->params, &set_up_parameter) == SET_UP_PARALLEL,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    scene.statistics = allocate(scene.state_count + 1, sizeof *scene.statistics);
    scene.states = allocate(scene.state_count, sizeof(struct thread_state *));
    bool done = merge_init(&scene.merge, scene.states, scene.state_count, scene.counters, 1,
                           scene.pool->size);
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

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    (void)machine;
    (void)error;
    if (!has_param(params, &merge_parameter))
        set_param(params, &merge_parameter, choice_value(&merge_parameter, MERGE_SERIAL));
    if (param_choice(params, &merge_parameter) == MERGE_COPY_FORWARD) /* it has no such states */
        DROP_PARAMS(params, &set_up_parameter);
    return true;
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    (void)topology;
    return (param_count(params, &states_parameter) + 1) *
           (param_count(params, &regions_parameter) * sizeof(uint64_t) + 4 * KIB);
}

static bool merges_g1_states(const struct params *params)
{
    return param_choice(params, &merge_parameter) != MERGE_COPY_FORWARD;
}

static const struct speed_up over_serial = {
    .metric = &speed_over_serial_metric,
    .varied = {&merge_parameter},
    .baseline = {"serial", NAN},
    .baseline_name = "of the serial form",
    .is_comparable = merges_g1_states,
};

static void add_findings(const struct cases *cases, struct texts *findings)
{
    FOR_EACH_VALUE (one_case, *cases) {
        if (!merges_g1_states(&one_case->params)) {
            APPEND(*findings,
                   format_text("copy-forward merges %d statistics for each state, and the others a "
                               "counter for each region, so their times cannot be compared.",
                               STATISTIC_COUNT));
            return;
        }
    }
}

static void add_cells(const struct bench_case *one_case, struct table *table)
{
    if (has_param(&one_case->params, &set_up_parameter))
        table_set_cell(table, "set-up time",
                       show_quantity(case_median(one_case, &set_up_ns_metric), UNIT_NS));
}

/* copy-forward's merge is other work, so it shares no panel with the others. */
static void plot_merge(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    if (!merges_g1_states(&plotted->one_case->params))
        append_text(&position.panel, ", ", "other counters");
    chart_add(chart, position, case_estimate(plotted->one_case, plotted->figure->metric));
}

static const struct figure figures[] = {
    {
        .name = "merge-cost",
        .title = "Cost of merging per-thread state",
        .caption =
            "The cost follows states x young regions, whatever was copied. The parallel merge "
            "must first wake the pool. So must copy-forward's, which has no counter for a region.",
        .kind = CHART_LINES,
        .across = &states_parameter,
        .series = &merge_parameter,
        .metric = PAUSE_METRIC(MERGE_PSS_NS),
        .plot = plot_merge,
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
            {&regions_parameter, "128,2048,32768"},
            {&states_parameter, "1,4,16,64,256,1024"},
            {&workers_parameter, "all"},
            {&placement_parameter, "compact"},
            {&merge_parameter, "all"},
            {&set_up_parameter, "auto"},
            {&samples_parameter, "11"},
            {&forks_parameter, "7"},
            {0},
        },
    .quick = SETTINGS({&states_parameter, "1,8,64,1024"}, {&workers_parameter, "2?,16?"},
                      {&samples_parameter, "5"}, {&forks_parameter, "3"}),
    .full = SETTINGS({&workers_parameter, "grid,boundaries"}),
    .counted = SETTINGS({&regions_parameter, "2048"}, {&states_parameter, "256"}),
    .counted_quick = SETTINGS({&merge_parameter, "serial"}),
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(MERGE_PSS_NS), "merge time"},
            {&ns_per_counter_metric, "ns/counter"},
            {&speed_over_serial_metric, "vs serial"},
            {&set_up_ns_metric, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .speed_ups = SPEED_UPS(&over_serial),
    .add_cells = add_cells,
    .add_findings = add_findings,
};

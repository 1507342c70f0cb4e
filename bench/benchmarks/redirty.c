/*
 * The pause's own Redirty Cards, on logs that the pinned workers have just written. Only the card
 * table is touched, so the old generation that it stands for can be far larger than the machine.
 */
#include "benchmarks/benchmarks.h"

#include "heap/cards.h"
#include "model/summary.h"
#include "pause/redirty.h"
#include "platform/clock.h"
#include "render/figures/figure.h"
#include "trial/trial.h"

#include <inttypes.h>

static const struct name redirty_names[] = {
    [REDIRTY_CHOICE_SERIAL] = {"serial", "on one thread"},
    [REDIRTY_CHOICE_PARALLEL] = {"parallel", "on all workers"},
    {0},
};

DEFINE_PARAMETER(redirty,
                 "how logged cards are dirtied again (auto: in parallel if there are many)",
                 .choices = {.names = redirty_names}, .has_auto = true, .is_contested = true);
DEFINE_PARAMETER(cards, "entries in the workers' card logs", .min = 1, .max = 1e10);
DEFINE_PARAMETER(duplication, "times that each card is logged", .min = 1, .max = 1e6);

DEFINE_METRIC(redirty_ns, "wall time of the phase");
static DEFINE_METRIC(distinct_cards, "the log's cards, without duplicates");
static DEFINE_METRIC(ns_per_card, "over the log's entries",
                     .quotient = {&redirty_ns_metric, PAUSE_METRIC(REDIRTIED_CARDS)});

struct worker {
    CACHE_ALIGNED struct card_log log;
    uint64_t dirtied;
};

struct scene {
    struct pool *pool;
    struct heap *heap;
    struct worker *workers;
    size_t entries;
    size_t distinct;
    size_t table_cards;
    struct card_log_cursor cursor;
};

/* The factor is a prime larger than any table, so distinct entries get distinct, scattered cards.
 */
static uint32_t card_number(const struct scene *scene, size_t entry)
{
    return (uint32_t)(entry % scene->distinct * UINT64_C(2654435761) % scene->table_cards);
}

/* As a pause leaves things: the table just cleared, and each log in its writer's cache. */
static void clear_and_log(void *context, unsigned worker)
{
    const struct scene *scene = context;
    size_t first = pool_share_start(scene->pool, worker, scene->table_cards);
    size_t end = pool_share_start(scene->pool, worker + 1, scene->table_cards);
    memset(&scene->heap->cards[first], CARD_CLEAN, end - first);

    end = pool_share_start(scene->pool, worker + 1, scene->entries);
    for (size_t entry = pool_share_start(scene->pool, worker, scene->entries); entry < end; entry++)
        card_log_add(&scene->workers[worker].log, card_number(scene, entry),
                     scene->heap->card_buffer_capacity);
    scene->workers[worker].dirtied = 0;
}

static void redirty_share(void *context, unsigned worker)
{
    struct scene *scene = context;
    scene->workers[worker].dirtied = redirty_cards(scene->heap, &scene->cursor);
}

static bool exactly_the_logged_cards_are_dirty(const struct scene *scene)
{
    size_t dirty = 0, found = 0, dirtied = 0;
    for (size_t entry = 0; entry < scene->distinct; entry++)
        found += scene->heap->cards[card_number(scene, entry)] == CARD_DIRTY;
    for (size_t card = 0; card < scene->table_cards; card++)
        dirty += scene->heap->cards[card] != CARD_CLEAN;
    for (unsigned worker = 0; worker < scene->pool->size; worker++)
        dirtied += scene->workers[worker].dirtied;
    return dirty == scene->distinct && found == dirty && dirtied == scene->entries;
}

static uint64_t time_one_round(struct scene *scene, struct trial *trial, bool is_sample,
                               bool in_parallel)
{
    struct card_log log = {0};
    pool_run(scene->pool, clear_and_log, scene);
    for (unsigned worker = 0; worker < scene->pool->size; worker++)
        card_log_splice(&log, &scene->workers[worker].log);
    require_memory(!log.lost_cards);

    trial_begin_interval(trial, is_sample);
    uint64_t start = now_ns();
    card_log_cursor_start(&scene->cursor, &log);
    if (in_parallel)
        pool_run(scene->pool, redirty_share, scene);
    else
        redirty_share(scene, 0);
    uint64_t elapsed = now_ns() - start;
    trial_end_interval(trial);
    card_log_release(&log);
    return elapsed;
}

static bool run_rounds(struct scene *scene, struct trial *trial, struct evac_error *error)
{
    bool in_parallel = param_choice(trial->params, &redirty_parameter) == REDIRTY_CHOICE_PARALLEL;
    for (unsigned round = 0; round <= trial->samples; round++) {
        uint64_t elapsed = time_one_round(scene, trial, round > 0, in_parallel);
        if (!exactly_the_logged_cards_are_dirty(scene))
            return FAIL(error, "verification failed: the dirty cards are not the logged ones");
        if (round == 0)
            continue;
        struct sample *sample = trial_add_sample(trial);
        sample_set_count(sample, &redirty_ns_metric, elapsed);
        sample_set_count(sample, PAUSE_METRIC(REDIRTIED_CARDS), scene->entries);
        sample_set_count(sample, &distinct_cards_metric, scene->distinct);
    }
    return true;
}

static size_t distinct_cards(const struct params *params)
{
    return divide_up(param_count(params, &cards_parameter),
                     param_count(params, &duplication_parameter));
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct heap_config config = {
        .bytes = round_up(param_count(trial->params, &old_size_parameter), MIB),
        .initial_bytes = MIB,
        .region_bytes = MIB,
    };
    struct scene scene = {
        .pool = trial->pool,
        .heap = heap_create(&config, trial->pool, error),
        .workers = allocate_aligned(trial->pool->size, sizeof(struct worker)),
        .entries = param_count(trial->params, &cards_parameter),
        .distinct = distinct_cards(trial->params),
        .table_cards = param_count(trial->params, &old_size_parameter) / CARD_BYTES,
    };
    bool done = scene.heap && run_rounds(&scene, trial, error);
    free(scene.workers);
    heap_destroy(scene.heap);
    return done;
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    (void)machine;
    if (!has_param(params, &redirty_parameter))
        set_param(params, &redirty_parameter,
                  choice_value(&redirty_parameter, REDIRTY_CHOICE_PARALLEL));
    uint64_t table = param_count(params, &old_size_parameter) / CARD_BYTES;
    return distinct_cards(params) <= table ||
           FAIL(error,
                "--old-size has %" PRIu64 " cards, fewer than the %zu distinct ones asked for",
                table, distinct_cards(params));
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    (void)topology;
    return param_count(params, &old_size_parameter) / CARD_BYTES * 5 / 4 +
           param_count(params, &cards_parameter) * 5;
}

static const struct speed_up over_serial = {
    .metric = &speed_over_serial_metric,
    .varied = {&redirty_parameter},
    .baseline = {"serial", NAN},
    .baseline_name = "of the serial form",
};

static const struct figure figures[] = {
    {
        .name = "redirty-cost",
        .title = "Cost of redirtying cards",
        .caption = "Wall time of the phase. The parallel form must first wake the pool, and its "
                   "workers share lines of the card table.",
        .kind = CHART_LINES,
        .across = &cards_parameter,
        .series = &redirty_parameter,
        .metric = &redirty_ns_metric,
        .x = {"logged cards", SCALE_DOUBLING},
        .y = {"time (µs)", SCALE_LOG, 1e3},
    },
    {0},
};

const struct benchmark redirty_benchmark = {
    .name = "redirty",
    .summary = "dirtying the cards that a pause has logged",
    .defaults =
        (const struct setting[]){
            {&cards_parameter, "1000,10000,100000,1000000"},
            {&duplication_parameter, "1,8"},
            {&old_size_parameter, "4G"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "compact"},
            {&redirty_parameter, "all"},
            {&samples_parameter, "9"},
            {&forks_parameter, "7"},
            {0},
        },
    .quick = SETTINGS({&cards_parameter, "1000,30000,1000000"}, {&workers_parameter, "2?,16?"},
                      {&samples_parameter, "5"}, {&forks_parameter, "3"}),
    .full = SETTINGS({&workers_parameter, "grid,boundaries"}),
    .counted = SETTINGS({&cards_parameter, "100000"}, {&old_size_parameter, "1G"}),
    .counted_quick = SETTINGS({&duplication_parameter, "1"}, {&redirty_parameter, "serial"}),
    .columns =
        (const struct column[]){
            {&redirty_ns_metric, "time"},
            {&ns_per_card_metric, "ns/card"},
            {&speed_over_serial_metric, "vs serial"},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .speed_ups = SPEED_UPS(&over_serial),
};

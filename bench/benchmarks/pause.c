/* The whole pause: cards, remembered sets, other roots, optional increments and failure. */
#include "benchmarks/benchmarks.h"

#include "harness/testbed.h"
#include "report/phase_figures.h"
#include "workloads/generations.h"

#include <inttypes.h>
#include <stdlib.h>

static struct generations generations_of(const json_t *params)
{
    return (struct generations){
        .old_bytes = get_count(params, "old_size"),
        .live_bytes = get_count(params, "live"),
        .shape = shape_named(get_text(params, "shape")),
        .card_density = get_number(params, "card_density"),
        .refined = get_number(params, "refined"),
        .code_roots = get_count(params, "code_roots"),
        .weak_references = get_count(params, "weak_refs"),
        .tracked_count = get_count(params, "old_regions") + get_count(params, "optional_regions"),
    };
}

static struct heap_demand demand_of(const json_t *params)
{
    struct generations generations = generations_of(params);
    uint64_t young = generations.live_bytes + generations_weak_bytes(&generations);
    return (struct heap_demand){
        .mutator_bytes = young,
        .survivor_bytes = young,
        .old_bytes = generations.old_bytes,
        .old_survivor_bytes = generations.tracked_count * get_count(params, "region_size") / 2,
    };
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    struct generations generations = generations_of(params);
    uint64_t regions = divide_up(generations.old_bytes / CARD_BYTES * CARD_BYTES,
                                 get_count(params, "region_size"));
    if (generations.tracked_count > regions)
        return FAIL(error, "--old-size has %" PRIu64 " regions, fewer than the %zu to be collected",
                    regions, generations.tracked_count);
    size_t holders = generations_holders(&generations);
    if (holders * NODE_BYTES > generations.live_bytes / 2)
        return FAIL(error, "%zu dirty cards and code roots need a --live of %s or more", holders,
                    show_quantity(2.0 * (double)holders * NODE_BYTES, UNIT_BYTES).text);
    if (get_count(params, "optional_regions") == 0) {
        json_object_del(params, "increment_regions");
        json_object_del(params, "pause_goal");
    }
    return resolve_heap(params, demand_of(params), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, demand_of(params));
}

struct scene {

    struct generations generations;
    size_t increment_regions;
    uint64_t goal_ns; /* 0 for none */
};

static size_t grant(void *context, size_t optional_done, uint64_t elapsed_ns)
{
    (void)optional_done;
    const struct scene *scene = context;
    return scene->goal_ns == 0 || elapsed_ns < scene->goal_ns ? scene->increment_regions : 0;
}

static bool build(struct testbed *testbed, struct plan *plan, void *context)
{
    struct scene *scene = context;
    const json_t *params = testbed->trial->params;
    plan->old_regions = scene->generations.tracked;
    plan->initial_count = get_count(params, "old_regions");
    plan->optional_count = get_count(params, "optional_regions");
    plan->grant = grant;
    plan->grant_context = scene;
    if (get_text(params, "redirty"))
        plan->redirty =
            same_text(get_text(params, "redirty"), "serial") ? REDIRTY_SERIAL : REDIRTY_PARALLEL;

    struct builder builder = testbed_builder(testbed);
    return build_generations(&builder, &scene->generations);
}

/* The verifier allows a dead referent to stay, as one may in general. Here none has a reason to. */
static bool check_weak(const struct testbed *testbed, void *context, struct evac_error *error)
{
    const struct pause_record *record = &testbed->collector->record;
    uint64_t dead = ((struct scene *)context)->generations.weak_references / 2;
    if (record_or_zero(record, METRIC_DEAD_WEAK_ROOTS) != dead ||
        record->values[METRIC_CLEARED_REFERENCES] != dead)
        return FAIL(error, "verification failed: not exactly the dead referents were cleared");
    return true;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct scene scene = {

        .generations = generations_of(trial->params),
        .increment_regions = json_object_get(trial->params, "increment_regions")
                                 ? get_count(trial->params, "increment_regions")
                                 : 4,
        .goal_ns = get_count(trial->params, "pause_goal"),
    };
    scene.generations.tracked = allocate(scene.generations.tracked_count, sizeof(struct region *));
    struct repeated_pause pause = {build, check_weak, &scene, DETAIL_FULL};
    struct testbed testbed;
    bool done = testbed_open(&testbed, trial, demand_of(trial->params), error) &&

                testbed_repeat(&testbed, &pause, error);
    testbed_close(&testbed);
    free(scene.generations.tracked);
    return done;
}

static double other_fraction(const json_t *sample)
{
    return get_number(sample, "other_ns") / get_number(sample, "pause_ns");
}

static const struct figure figures[] = {
    {
        .name = "pause-phases",
        .title = "Where the pause goes",
        .caption =
            "Means over the samples; a parallel phase is the mean over its workers. The rest "
            "is waking the workers, waiting for the last of them, and the log's Other.",
        .kind = CHART_SEGMENTS,
        .x = {"ms", SCALE_LINEAR, 1e6},
        .plot = plot_phases,
    },
    {
        .name = "pause-timeline",
        .title = "The median pause, worker by worker",
        .caption =
            "A worker that runs out of work early shows a long termination. Where scanning and "
            "copying alternate, each is drawn in one piece.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .x = {"ms since the pause began", SCALE_LINEAR, 1e6},
        .plot = plot_timeline,
    },
    {0},
};

static const struct study studies[] = {
    {"cards", (const struct setting[]){{"card_density", "0.1,0.5"}, {0}}},
    {"mixed", (const struct setting[]){{"old_regions", "4,16"}, {0}}},
    {"optional", (const struct setting[]){{"old_regions", "4"}, {"optional_regions", "12"}, {0}}},
    {"failure", (const struct setting[]){{"fail_rate", "0.0001"}, {0}}},
    {"imbalance", (const struct setting[]){{"shape", "list"}, {0}}},
    {0},
};

const struct benchmark pause_benchmark = {
    .name = "pause",
    .summary = "a whole young or mixed pause, phase by phase",
    .defaults =
        (const struct setting[]){
            {"shape", "tree"},
            {"live", "32M"},
            {"old_size", "64M"},
            {"card_density", "0.01"},
            {"old_regions", "0"},
            {"optional_regions", "0"},
            {"increment_regions", "auto"},
            {"pause_goal", "auto"},

            {"refined", "0.5"},
            {"code_roots", "256"},
            {"weak_refs", "4096"},
            {"redirty", "auto"},
            {"initial_heap", "auto"},
            {"old_memory", "auto"},
            {"workers", "all"},
            {"placement", "compact"},
            {"engine", "all"},
            HEAP_SETTINGS("1M"),
            {"samples", "5"},
            {"forks", "5"},
            {0},
        },
    .studies = studies,
    .quick = (const struct setting[]){{"live", "8M"},
                                      {"old_size", "16M"},
                                      {"workers", "2?,16?"},
                                      {"samples", "3"},
                                      {"forks", "3"},
                                      {0}},
    .full = (const struct setting[]){{"workers", "2?,16?,all"}, {"forks", "7"}, {0}},
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"scan_heap_roots_ns", UNIT_NS, "card scan", NULL, NULL},
            {"object_copy_ns", UNIT_NS, "copy", NULL, NULL},
            {"evacuate_optional_ns", UNIT_NS, "optional", NULL, NULL},
            {"post_evacuate_ns", UNIT_NS, "post", NULL, NULL},
            {"other_fraction", UNIT_FRACTION, "other", "other_ns over pause_ns", other_fraction},
            {"scanned_cards", UNIT_COUNT, NULL, NULL, NULL},
            {"termination_ns", UNIT_NS, NULL, NULL, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
};

/* The g1 engine: JDK 14's G1, with later releases' changes as options. The loop is copy_loop.c. */
#include "engine/engine.h"

#include "engine/g1/copy_loop.h"
#include "engine/g1/plab_sizing.h"
#include "engine/self_forwarding.h"

#include <stdlib.h>

/* Options that select the behaviour of other JDK releases. */
enum { SETTING_VICTIM, SETTING_ARRAY_TASKS, SETTING_PLAB_GROWTH, SETTING_CLASS_METADATA };
enum { REFILLS_PER_BOOST = 8 };

struct g1 {
    struct engine base;
    struct queue_set *queues;
    struct terminator *terminator;
    size_t fixed_lab_bytes;
    bool boosts_labs;
    bool uses_klasses;
    struct class_space class_space;
    struct plab_sizing sizing[SPACE_COUNT];
    struct g1_worker *workers[]; /* each on its own node */
};

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    g1_visit_slots(((struct g1 *)engine)->workers[state->worker], slots, count);
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    struct g1 *g1 = (struct g1 *)engine;
    struct g1_worker *worker = g1->workers[state->worker];
    g1_drain(worker, 0);
    steal_until_terminated(g1->queues, g1->terminator, state->worker, g1_run_stolen_task, worker,
                           &state->work);
    state->engine_counters[COUNT_OVERFLOWED_TASKS] = worker->queue->overflowed;
    state->lost_tasks |= worker->queue->overflow.lost_items;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct g1 *g1 = (struct g1 *)engine;
    struct g1_worker *worker = g1->workers[state->worker];
    worker->state = state;
    worker->queue->overflowed = 0;
    array_state_arena_reset(&worker->arrays.states);
    if (g1->uses_klasses) {
        worker->klasses = class_space_update(&g1->class_space, state->heap);
        state->lost_tasks |= !worker->klasses.base; /* so that the pause reports it */
    }
    state->labs.growth_limit = g1->boosts_labs ? state->heap->region_bytes / 2 : 0;
    state->labs.refills_per_growth = REFILLS_PER_BOOST;
    for (enum space space = 0; space < SPACE_COUNT; space++)
        state->labs.desired_bytes[space] =
            g1->fixed_lab_bytes ? g1->fixed_lab_bytes
                                : plab_sizing_bytes(&g1->sizing[space], g1->queues->count,
                                                    state->heap->region_bytes);
}

static void prepare(struct engine *engine)
{
    struct terminator *terminator = ((struct g1 *)engine)->terminator;
    terminator->type->reset(terminator);
}

static void adapt(struct engine *engine, const struct lab_stats totals[SPACE_COUNT],
                  const size_t region_end_waste_bytes[SPACE_COUNT])
{
    for (enum space space = 0; space < SPACE_COUNT; space++)
        plab_sizing_update(&((struct g1 *)engine)->sizing[space], &totals[space],
                           region_end_waste_bytes[space]);
}

static size_t memory_bytes(const struct engine *engine)
{
    const struct g1 *g1 = (const struct g1 *)engine;
    /* Relaxed, with class_space_update(): no worker runs. */
    size_t classes = atomic_load_explicit(&g1->class_space.count, memory_order_relaxed);
    size_t bytes = sizeof *g1 + queue_set_memory_bytes(g1->queues) + classes * sizeof(struct klass);
    for (unsigned i = 0; i < g1->queues->count; i++)
        bytes += sizeof *g1->workers[i] + g1->workers[i]->arrays.states.bytes;
    return bytes;
}

static size_t worker_memory(const struct engine *engine, unsigned worker,
                            struct extent parts[MAX_WORKER_PARTS])
{
    const struct g1 *g1 = (const struct g1 *)engine;
    parts[0] = (struct extent){(char *)g1->workers[worker], sizeof(struct g1_worker)};
    parts[1] = queue_set_memory_of(g1->queues, worker);
    return 2;
}

static void destroy(struct engine *engine)
{
    struct g1 *g1 = (struct g1 *)engine;
    if (g1->terminator)
        g1->terminator->type->destroy(g1->terminator);
    for (unsigned i = 0; g1->queues && i < g1->queues->count && g1->workers[i]; i++) {
        array_state_arena_release(&g1->workers[i]->arrays.states);
        memory_unmap(g1->workers[i], sizeof(struct g1_worker));
    }
    class_space_release(&g1->class_space);
    queue_set_destroy(g1->queues);
    free(g1);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct g1 *g1 = memory_allocate_aligned(sizeof *g1 + pool->size * sizeof(struct g1_worker *));
    if (!g1)
        return NULL;
    class_space_init(&g1->class_space);
    g1->uses_klasses = options->settings[SETTING_CLASS_METADATA] > 0;
    g1->fixed_lab_bytes = options->lab_bytes;
    g1->boosts_labs = options->settings[SETTING_PLAB_GROWTH] > 0 && options->lab_bytes == 0;
    for (enum space space = 0; space < SPACE_COUNT; space++)
        g1->sizing[space] = plab_sizing_initial(space);

    const struct terminator_type *terminator =
        options->terminator ? options->terminator : &spin_master_terminator;
    g1->queues =
        queue_set_create(pool, options->deque_cells ? options->deque_cells : G1_DEQUE_CELLS);
    if (!g1->queues || !(g1->terminator = terminator->create(g1->queues))) {
        destroy(&g1->base);
        return NULL;
    }
    g1->queues->forgets_victims = options->settings[SETTING_VICTIM] > 0;
    for (unsigned i = 0; i < pool->size; i++) {
        if (!(g1->workers[i] = pool_map_local(pool, i, sizeof(struct g1_worker)))) {
            destroy(&g1->base);
            return NULL;
        }
        g1->workers[i]->queue = g1->queues->queues[i];
        g1->workers[i]->arrays = (struct array_tasks){
            .scheme = (enum array_scheme)options->settings[SETTING_ARRAY_TASKS],
            .fan_out = fan_out_for(pool->size),
            .queue = g1->queues->queues[i],
        };
    }
    return &g1->base;
}

static const struct engine_term victim_choices[] = {
    {"last", "the last that paid off, or a random one (JDK-8205921)"},
    {"random", "one of two random ones, as up to JDK 11"},
    {0},
};

static const struct engine_term array_task_choices[] = {
    [ARRAY_SINGLE] = {"single", "one at a time"},
    [ARRAY_FAN_OUT] = {"fan-out", "up to one for each worker, as from JDK 16 (JDK-8253237)"},
    [ARRAY_STATE] = {"state", "the same, sharing a counted state, as in JDK 24 (JDK-8337709)"},
    [ARRAY_SPLITTER] =
        {"splitter", "the same, dropping the state before the scan, as from JDK 25 (JDK-8345732)"},
    {0},
};

static const struct engine_term plab_growth_choices[] = {
    {"none", "a size holds for the whole pause"},
    {"boost", "it doubles after every eighth refill, as from JDK 20 (JDK-8288966)"},
    {0},
};

static const struct engine_term class_metadata_choices[] = {
    {"flat", "one table row gives a size and a slot count"},
    {"hotspot", "a decoded class pointer, a layout helper, a call by kind and reference maps"},
    {0},
};

const struct engine_type g1_engine = {
    .name = "g1",
    .summary = "JDK 14's G1: slot tasks on work-stealing deques, PLABs, array chunks",
    .uses_terminator = true,
    .merges_serially = true,
    .shares_old_region = true,
    .honours_pins = true,
    .counters =
        {
            [COUNT_ARRAY_CHUNKS] = {"array_chunks", "pieces in which long arrays were scanned"},
            [COUNT_OVERFLOWED_TASKS] = {"overflowed_tasks", "pushes that found the deque full"},
        },
    .settings =
        {
            [SETTING_VICTIM] = {"victim", "whose deque a thief tries (auto: last)", victim_choices},
            [SETTING_ARRAY_TASKS] = {"array_tasks",
                                     "the tasks that a long array has (auto: single)",
                                     array_task_choices},
            [SETTING_PLAB_GROWTH] = {"plab_growth",
                                     "how adaptive PLABs grow within a pause (auto: none)",
                                     plab_growth_choices},
            [SETTING_CLASS_METADATA] = {"class_metadata",
                                        "how an object's size and slots are found (auto: flat)",
                                        class_metadata_choices},
        },
    .create = create,
    .memory_bytes = memory_bytes,
    .worker_memory = worker_memory,
    .destroy = destroy,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = survivor_by_mark,
    .recover = remove_self_forwards,
    .flush = flush_labs,
    .adapt = adapt,
};

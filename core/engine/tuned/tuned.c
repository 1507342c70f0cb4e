/*
 * The tuned engine. It does the same job as g1, but avoids four costs of G1's copy loop:
 *
 *  - Waiting for each cache miss in turn. A worker keeps several depth-first traversals in flight
 *    (lanes.h). One that would miss prefetches its target's surroundings, and lets the next run.
 *  - The fence on each pop. Task stacks are private, and busy workers donate tasks to idle ones
 *    (work/donation.h).
 *  - The CAS on each object, whenever all other workers are idle.
 *  - Reading the cache lines that a large copy is about to overwrite (bodies.h).
 *
 * A worker spends most of its time in hot_loop.c, which passes uncommon tasks to slow_path.c. This
 * file has the poll between runs of those, which donates work and chooses how to prefetch and copy.
 */
#include "engine/tuned/worker.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"

#include <stdlib.h>

enum {
    FEW_TASKS = 12,
    POLLS_BETWEEN_TRIES = 64, /* rare enough that useless wake-ups cost a few percent */
    POLL_STOPS = 64,          /* also poll after the hot loop has returned this often */
    /* The lanes to run if neighbouring objects survive together. A lane then copies several
     * objects for each miss, so a few lanes hide the latency. More would only crowd the
     * first-level cache and the branch predictor's history. */
    DENSE_LANES = 4,
    ROOT_BACKLOG = 2048,    /* during a root scan, copy when this many roots are waiting */
    FIRST_LAB_BYTES = 8192, /* PLABs grow from here, in step with the bytes copied */
};
#define LARGEST_LAB_BYTES (256 * KIB)
/*
 * Until a pause has copied CACHED_BYTES, arrays below CACHED_ARRAY_BYTES get ordinary stores, so
 * that the mutator finds them in the cache.
 */
#define CACHED_BYTES MIB
#define CACHED_ARRAY_BYTES (8 * KIB)

enum { COUNT_PREFETCHED_TASKS, COUNT_SHARED_TASKS };

struct tuned {
    struct engine base;
    struct donation *donation;
    size_t fixed_lab_bytes;
    unsigned worker_count;
    struct worker *workers[]; /* each on its own node */
};

/*
 * Decides whether to donate. A linked list with payloads always has a few tasks queued, but
 * donating its next link only moves the serial work to a worker that must first wake up. So with
 * few tasks, donate only if the oldest was there at the last poll too, or else once in many polls,
 * in case they belong to independent lists.
 */
static bool has_work_to_spare(struct worker *worker)
{
    size_t tasks = task_stack_size(&worker->stack);
    uintptr_t oldest = tasks > 0 ? worker->stack.bottom->first : 0;
    FOR_EACH_BUSY_LANE (lane, &worker->lanes) {
        tasks += lane_depth(lane);
        oldest = oldest ? oldest : lane->bottom->first;
    }
    bool is_waiting = oldest == worker->oldest_at_last_poll;
    worker->oldest_at_last_poll = oldest;
    return is_waiting || tasks > FEW_TASKS || ++worker->polls_with_few % POLLS_BETWEEN_TRIES == 0;
}

static void donate_to_idle_workers(struct worker *worker)
{
    if (!donation_is_wanted(worker->donation, worker->state->worker) || !has_work_to_spare(worker))
        return;
    if (task_stack_size(&worker->stack) < LANES)
        release_older_tasks(&worker->lanes, &worker->stack);
    worker->state->engine_counters[COUNT_SHARED_TASKS] +=
        donation_give(worker->donation, worker->state->worker, &worker->stack);
}

static void choose_how_to_copy(struct worker *worker)
{
    /* The pause's volume is estimated from this worker's, so that no counter is shared. */
    const struct lab_stats *taken = worker->state->labs.stats;
    size_t own_bytes = lab_taken_bytes(&taken[SPACE_SURVIVOR]) + lab_taken_bytes(&taken[SPACE_OLD]);
    bool is_small_pause = own_bytes * worker->donation->pool->size <= CACHED_BYTES;
    worker->streamed_bytes = !uses(worker, OPT_STREAMING) ? SIZE_MAX
                             : is_small_pause             ? CACHED_ARRAY_BYTES
                                                          : STREAMED_OBJECT_BYTES;
    worker->is_alone =
        uses(worker, OPT_SOLO) && donation_is_alone(worker->donation, worker->state->worker);
    worker->bodies.batch_bytes = worker->is_alone ? SHORT_BATCH_BYTES : LONG_BATCH_BYTES;
}

/*
 * Survivors count as sparse, so that prefetching whole blocks is wasted, if the lanes had to wait
 * for more than three objects in four.
 */
static void choose_how_to_prefetch(struct worker *worker, uint64_t objects)
{
    worker->state->engine_counters[COUNT_PREFETCHED_TASKS] += worker->turns;
    worker->is_sparse =
        !uses(worker, OPT_CLUSTERS) ||
        (objects >= POLL_OBJECTS / 2 ? 4 * worker->turns > 3 * objects : worker->is_sparse);
    worker->turns = 0;
}

static size_t wanted_lanes(const struct worker *worker)
{
    return !uses(worker, OPT_FIFO) ? 1 : worker->is_sparse ? LANES : DENSE_LANES;
}

static void log_saved_slots(struct worker *worker)
{
    for (size_t i = 0; i < worker->log_count; i++)
        remember_card(worker->state, worker->slots_to_log[i], true);
    worker->log_count = 0;
}

/*
 * Runs the hot loop once, and deals with what stopped it. A lane is started only when another has
 * to wait, so a heap that lies in order is copied by one, and stays in order.
 */
static void run_lanes(struct worker *worker)
{
    struct lanes *lanes = &worker->lanes;
    worker->split_depth = busy_lanes(lanes) >= wanted_lanes(worker) ? SIZE_MAX
                          : task_stack_size(&worker->stack) > 0     ? 0
                                                                    : 2;
    enum stop stop = run_hot_loop(worker);
    log_saved_slots(worker);
    if (stop == STOP_TO_WAIT) {
        start_lane(lanes, &worker->stack);
        lanes->running = next_lane(lanes, lanes->running);
        return;
    }
    if (lane_depth(lanes->running) > 0)
        run_slow_path(worker);
    if (lane_depth(lanes->running) == 0)
        refill_lane(lanes, &worker->stack);
}

static void run_until_poll(struct worker *worker)
{
    struct lanes *lanes = &worker->lanes;
    const struct thread_state *state = worker->state;
    if (busy_lanes(lanes) == 0)
        start_lane(lanes, &worker->stack);
    else if (busy_lanes(lanes) > wanted_lanes(worker))
        stop_lane(lanes, &worker->stack);

    uint64_t copied_before = state->copied_objects;
    worker->poll_at_object = copied_before + POLL_OBJECTS;
    size_t stops = 0;
    do
        run_lanes(worker);
    while (busy_lanes(lanes) > 0 && state->copied_objects < worker->poll_at_object &&
           ++stops < POLL_STOPS);

    FOR_EACH_BUSY_LANE (lane, lanes)
        make_room_in_lane(lane, &worker->stack);
    choose_how_to_prefetch(worker, state->copied_objects - copied_before);
}

/* Runs tasks until at most `keep` are left on the stack. With 0, the lanes finish theirs too. */
static void drain(struct worker *worker, size_t keep)
{
    while (task_stack_size(&worker->stack) > keep ||
           (keep == 0 && busy_lanes(&worker->lanes) > 0)) {
        donate_to_idle_workers(worker);
        choose_how_to_copy(worker); /* after donating, since a donation wakes another worker */
        if (task_stack_size(&worker->stack) + busy_lanes(&worker->lanes) >
            0) /* 0 if memory ran out */
            run_until_poll(worker);
    }
    finish_deferred_bodies(&worker->bodies);
}

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    (void)engine;
    struct worker *worker = state->engine_state;
    struct task_stack *stack = &worker->stack;
    for (size_t i = 0; i < count; i++) {
        if (stack->top == stack->end)
            task_stack_make_room(stack);
        uintptr_t tags = slot_needs_cards(&state->view, slots[i]) ? TAG_NEEDS_CARDS : 0;
        *stack->top++ = (struct task){(uintptr_t)slots[i] | tags,
                                      (uintptr_t)slot_load(state->view.layout, slots[i])};
    }
    if (task_stack_size(stack) > ROOT_BACKLOG) {
        uint64_t start = now_ns();
        drain(worker, ROOT_BACKLOG / 4);
        state->trim_ns += now_ns() - start;
    } else {
        donate_to_idle_workers(worker);
    }
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    (void)engine;
    struct worker *worker = state->engine_state;
    do
        drain(worker, 0);
    while (donation_await(worker->donation, state->worker, &worker->stack, &state->work));
    GUARANTEE(worker->bodies.count == 0 && worker->log_count == 0);
    state->lost_tasks |= worker->stack.lost_tasks;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct tuned *tuned = (struct tuned *)engine;
    struct worker *worker = tuned->workers[state->worker];
    state->engine_state = worker;
    worker->state = state;
    worker->is_sparse = !uses(worker, OPT_CLUSTERS);
    memset(worker->recent_blocks, 0, sizeof worker->recent_blocks);
    size_t fixed = tuned->fixed_lab_bytes;
    state->labs.growth_limit =
        fixed ? 0 : min_size(LARGEST_LAB_BYTES, state->heap->region_bytes / 8);
    for (enum space space = 0; space < SPACE_COUNT; space++)
        state->labs.desired_bytes[space] = fixed ? fixed : FIRST_LAB_BYTES;
}

static void prepare(struct engine *engine)
{
    donation_reset(((struct tuned *)engine)->donation);
}

static void flush(struct thread_state *state)
{
    struct worker *worker = state->engine_state;
    retire_lane_labs(&worker->lanes, &state->labs);
    flush_labs(state);
}

static size_t memory_bytes(const struct engine *engine)
{
    const struct tuned *tuned = (const struct tuned *)engine;
    size_t bytes = sizeof *tuned + donation_memory_bytes(tuned->donation);
    for (unsigned i = 0; i < tuned->worker_count; i++)
        bytes += sizeof(struct worker) + task_stack_bytes(&tuned->workers[i]->stack);
    return bytes;
}

static size_t worker_memory(const struct engine *engine, unsigned worker,
                            struct extent parts[MAX_WORKER_PARTS])
{
    struct worker *own = ((const struct tuned *)engine)->workers[worker];
    parts[0] = (struct extent){(char *)own, sizeof *own};
    parts[1] = (struct extent){(char *)own->stack.memory, task_stack_bytes(&own->stack)};
    return 2;
}

static void destroy(struct engine *engine)
{
    struct tuned *tuned = (struct tuned *)engine;
    for (unsigned i = 0; i < tuned->worker_count && tuned->workers[i]; i++) {
        task_stack_release(&tuned->workers[i]->stack);
        memory_unmap(tuned->workers[i], sizeof(struct worker));
    }
    donation_destroy(tuned->donation);
    free(tuned);
}

static bool create_worker(struct tuned *tuned, const struct pool *pool, unsigned index,
                          unsigned disabled)
{
    struct worker *worker = tuned->workers[index] = pool_map_local(pool, index, sizeof *worker);
    if (!worker)
        return false;
    worker->donation = tuned->donation;
    worker->disabled = disabled;
    lanes_init(&worker->lanes);
    return task_stack_init(&worker->stack, pool, index);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct tuned *tuned = calloc(1, sizeof *tuned + pool->size * sizeof(struct worker *));
    if (!tuned)
        return NULL;
    tuned->fixed_lab_bytes = options->lab_bytes;
    tuned->worker_count = pool->size;
    bool ok = (tuned->donation = donation_create(pool)) != NULL;
    for (unsigned i = 0; ok && i < pool->size; i++)
        ok = create_worker(tuned, pool, i, options->tactics_off);
    if (!ok) {
        destroy(&tuned->base);
        return NULL;
    }
    return &tuned->base;
}

const struct engine_type tuned_engine = {
    .name = "tuned",
    .summary = "ours: interleaved traversals that prefetch, private stacks shared on demand",
    .honours_pins = true,
    .counters =
        {
            [COUNT_PREFETCHED_TASKS] = {"prefetched_tasks", "tasks that waited for a prefetch"},
            [COUNT_SHARED_TASKS] = {"shared_tasks", "tasks given to idle workers"},
        },
    .tactics =
        {
            [OPT_FIFO] = {"fifo", "lanes take turns, so that their prefetches overlap"},
            [OPT_SEQUENTIAL] = {"sequential", "a heap in address order is fetched ahead"},
            [OPT_CLUSTERS] = {"clusters", "a target's whole 512-byte block is fetched with it"},
            [OPT_WIDE] = {"wide", "one more line is fetched, for an object that reaches into it"},
            [OPT_HOT_LOOP] = {"hot-loop", "small objects are copied by a loop without calls"},
            [OPT_SOLO] = {"solo", "a worker forwards without a CAS while the others are idle"},
            [OPT_STREAMING] = {"streaming", "large primitive arrays go around the caches"},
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
    .flush = flush,
};

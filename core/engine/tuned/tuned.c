/*
 * The tuned engine. It does the same job as g1, but avoids four costs of G1's copy loop:
 *
 *  - The cache miss on each target. A task holds a slot and its target, and waits in a short FIFO
 *    while the target is prefetched, so that many misses overlap. A target next to the previous
 *    object is probably cached and skips the FIFO, so a sequential heap is still copied in order.
 *  - The fence on each pop. Task stacks are private, and busy workers donate tasks to idle ones
 *    (work/donation.h).
 *  - The CAS on each object, whenever all other workers are idle.
 *  - Reading the cache lines that a large copy is about to overwrite (bodies.h).
 *
 * A worker spends most of its time in hot_loop.c, which passes uncommon tasks to slow_path.c. This
 * file has the poll between two runs of the hot loop, which donates work and chooses the modes of
 * prefetching and copying.
 */
#include "engine/tuned/worker.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"

#include <stdlib.h>

enum {
    FEW_TASKS = 12,
    POLLS_BETWEEN_TRIES = 128, /* rare enough that useless wake-ups cost a few percent */
    SEQUENTIAL_BYTES = 64,
    WIDE_OBJECT_BYTES = 40, /* a mean size above this prefetches three lines */
    LOCALITY_SAMPLE = 256,  /* prefetched tasks between choices of the prefetch mode */
    ROOT_BACKLOG = 2048,    /* drain the stack during a root scan when it exceeds this */
    FIRST_LAB_BYTES = 8192, /* PLABs double from here, so that waste follows the bytes copied */
};
#define LARGEST_LAB_BYTES (256 * KIB)
/* A worker streams only after copying this much. Less fits its caches, which helps the mutator. */
#define CACHED_BYTES (2 * MIB)

enum { COUNT_PREFETCHED_TASKS, COUNT_SHARED_TASKS };

struct tuned {
    struct engine base;
    struct donation *donation;
    size_t fixed_lab_bytes;
    unsigned worker_count;
    struct worker workers[];
};

/*
 * Decides whether to donate. A linked list with payloads always has a few tasks queued, but
 * donating its next link only moves the serial work to a worker that must first wake up. So with
 * few tasks, donate only if the oldest was there at the last poll too, or else once in many polls,
 * in case they belong to independent lists.
 */
static bool has_work_to_spare(struct worker *worker)
{
    const struct task_stack *stack = &worker->stack;
    uintptr_t oldest = task_stack_size(stack) > 0 ? stack->bottom->first : 0;
    bool is_waiting = oldest && oldest == worker->oldest_at_last_poll;
    worker->oldest_at_last_poll = oldest;
    return is_waiting || task_stack_size(stack) + fifo_size(&worker->fifo) > FEW_TASKS ||
           ++worker->polls_with_few % POLLS_BETWEEN_TRIES == 0;
}

static void donate_to_idle_workers(struct worker *worker)
{
    struct task_stack *stack = &worker->stack;
    struct fifo *fifo = &worker->fifo;
    if (!donation_is_wanted(worker->donation) || !has_work_to_spare(worker))
        return;
    /* All tasks of a narrow graph may be in the FIFO. Move some back, to have one to donate. */
    while (task_stack_size(stack) < 2 && fifo_size(fifo) + task_stack_size(stack) >= 2)
        *stack->top++ = fifo->cells[fifo->head++ % FIFO_CELLS];
    worker->state->engine_counters[COUNT_SHARED_TASKS] +=
        donation_give(worker->donation, worker->state->worker, stack);
}

/*
 * Chooses how to prefetch and copy until the next poll. Each extra line prefetched displaces
 * another miss, so extra lines are fetched only if recent objects would have used them.
 *
 * Clusters arise because a constructor's arguments are allocated before its object, and so lie just
 * below it. Where that is common, prefetching the lines below a target fetches the whole cluster.
 */
static void choose_modes(struct worker *worker)
{
    struct locality *locality = &worker->locality;
    size_t prefetched = worker->fifo.tail - locality->counted_from;
    if (prefetched >= LOCALITY_SAMPLE) {
        locality->is_clustered =
            uses(worker, OPT_CLUSTERS) && 4 * locality->behind_count > prefetched;
        locality->is_wide =
            uses(worker, OPT_WIDE) && locality->bytes > WIDE_OBJECT_BYTES * locality->objects;
        if (locality->objects > 0)
            locality->last_word =
                min_size(round_up(locality->bytes / locality->objects, WORD_BYTES),
                         WIDE_OBJECT_BYTES) -
                WORD_BYTES;
        locality->behind_count = locality->objects = locality->bytes = 0;
        locality->counted_from = worker->fifo.tail;
    }
    const struct lab_stats *taken = worker->state->labs.stats;
    worker->is_streaming =
        uses(worker, OPT_STREAMING) &&
        lab_taken_bytes(&taken[SPACE_SURVIVOR]) + lab_taken_bytes(&taken[SPACE_OLD]) > CACHED_BYTES;
    worker->is_alone = uses(worker, OPT_SOLO) && donation_is_alone(worker->donation);
    worker->bodies.batch_bytes = worker->is_alone ? SHORT_BATCH_BYTES : LONG_BATCH_BYTES;
}

static void drain(struct worker *worker)
{
    while (task_stack_size(&worker->stack) > 0 || fifo_size(&worker->fifo) > 0) {
        task_stack_make_room(&worker->stack);
        donate_to_idle_workers(worker);
        choose_modes(worker); /* after donating, since a donation wakes another worker */
        struct task task = run_hot_loop(worker);
        for (size_t i = 0; i < worker->log_count; i++)
            remember_card(worker->state, worker->slots_to_log[i], true);
        worker->log_count = 0;
        if (task.first)
            run_slow_path(worker, task);
    }
    finish_deferred_bodies(&worker->bodies);
}

static struct worker *worker_of(struct engine *engine, const struct thread_state *state)
{
    return &((struct tuned *)engine)->workers[state->worker];
}

static void visit_slots(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count)
{
    struct worker *worker = worker_of(engine, state);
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
        drain(worker);
        state->trim_ns += now_ns() - start;
    } else {
        donate_to_idle_workers(worker);
    }
}

static void drain_and_terminate(struct engine *engine, struct thread_state *state)
{
    struct worker *worker = worker_of(engine, state);
    do
        drain(worker);
    while (donation_await(worker->donation, state->worker, &worker->stack, &state->work));
    GUARANTEE(fifo_size(&worker->fifo) == 0 && worker->bodies.count == 0 && worker->log_count == 0);
    state->lost_tasks |= worker->stack.lost_tasks;
    state->engine_counters[COUNT_PREFETCHED_TASKS] = worker->fifo.tail;
}

static void begin(struct engine *engine, struct thread_state *state)
{
    struct tuned *tuned = (struct tuned *)engine;
    struct worker *worker = worker_of(engine, state);
    worker->state = state;
    worker->fifo.head = worker->fifo.tail = 0;
    worker->fifo.depth = uses(worker, OPT_FIFO) ? FIFO_CELLS : 1;
    worker->locality =
        (struct locality){.ahead_bytes = uses(worker, OPT_SEQUENTIAL) ? SEQUENTIAL_BYTES : 0};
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

static size_t memory_bytes(const struct engine *engine)
{
    const struct tuned *tuned = (const struct tuned *)engine;
    size_t bytes = sizeof *tuned + donation_memory_bytes(tuned->donation);
    for (const struct worker *worker = tuned->workers;
         worker < tuned->workers + tuned->worker_count; worker++)
        bytes += sizeof *worker +
                 (size_t)(worker->stack.end - worker->stack.memory) * sizeof(struct task);
    return bytes;
}

static void destroy(struct engine *engine)
{
    struct tuned *tuned = (struct tuned *)engine;
    for (unsigned i = 0; i < tuned->worker_count; i++)
        task_stack_release(&tuned->workers[i].stack);
    donation_destroy(tuned->donation);
    free(tuned);
}

static struct engine *create(const struct pool *pool, const struct engine_options *options)
{
    struct tuned *tuned =
        memory_allocate_aligned(sizeof *tuned + pool->size * sizeof tuned->workers[0]);
    if (!tuned)
        return NULL;
    tuned->fixed_lab_bytes = options->lab_bytes;
    tuned->worker_count = pool->size;
    bool ok = (tuned->donation = donation_create(pool)) != NULL;
    for (unsigned i = 0; ok && i < pool->size; i++) {
        tuned->workers[i].donation = tuned->donation;
        tuned->workers[i].disabled = options->tactics_off;
        ok = task_stack_init(&tuned->workers[i].stack);
    }
    if (!ok) {
        destroy(&tuned->base);
        return NULL;
    }
    return &tuned->base;
}

const struct engine_type tuned_engine = {
    .name = "tuned",
    .summary = "ours: private stacks shared on demand, a prefetch FIFO, sleeping termination",
    .honours_pins = true,
    .counters =
        {
            [COUNT_PREFETCHED_TASKS] = {"prefetched_tasks", "tasks that went through the FIFO"},
            [COUNT_SHARED_TASKS] = {"shared_tasks", "tasks given to idle workers"},
        },
    .tactics =
        {
            [OPT_FIFO] = {"fifo", "targets wait in a FIFO while they are prefetched"},
            [OPT_SEQUENTIAL] = {"sequential", "the next object in memory skips the FIFO"},
            [OPT_CLUSTERS] = {"clusters", "objects just behind their holder are fetched with it"},
            [OPT_WIDE] = {"wide", "three lines are prefetched while objects are large"},
            [OPT_HOT_LOOP] = {"hot-loop", "small objects are copied by a loop without calls"},
            [OPT_SOLO] = {"solo", "a worker forwards without a CAS while the others are idle"},
            [OPT_STREAMING] = {"streaming", "large primitive arrays go around the caches"},
        },
    .create = create,
    .memory_bytes = memory_bytes,
    .destroy = destroy,
    .prepare = prepare,
    .begin = begin,
    .visit_slots = visit_slots,
    .drain_and_terminate = drain_and_terminate,
    .survivor_of = survivor_by_mark,
    .recover = remove_self_forwards,
    .flush = flush_labs,
};

/* The end of a parallel phase: how soon idle workers agree on it, and what they burn meanwhile. */
#include "benchmarks/benchmarks.h"

#include "platform/clock.h"
#include "render/figures/figure.h"
#include "scenes/task_graph.h"
#include "trial/trial.h"
#include "work/donation.h"
#include "work/terminator.h"

#include <stdlib.h>

_Static_assert((int)MAX_CHILDREN <= (int)TASK_STACK_ROOM,
               "a task's children fit a stack with room");

DEFINE_NAME_TABLE(pattern_names, pattern_at);

/* The terminators of work stealing, and then the hand-over, which is its own. */
struct name terminator_names(size_t index)
{
    const struct terminator_type *type = terminator_at(index);
    if (type)
        return (struct name){type->name, type->summary};
    if (terminator_at(index - 1))
        return (struct name){"sleeping", "idle workers sleep until they are handed work (tuned)"};
    return (struct name){0};
}

struct worker {
    CACHE_ALIGNED struct task_queue *queue;
    struct terminator *terminator;
    struct task_stack stack;
    struct work_stats stats;
    uint64_t start_ns;
    uint64_t ran_dry_ns; /* when its last task ended */
    uint64_t exit_ns;
    uint64_t cpu_ns;
};

struct phase {
    struct pool *pool;
    struct task_node *tasks;
    size_t task_count;
    struct worker *workers;
    struct queue_set *queues;
    struct terminator *terminator;
    struct donation *donation;
};

static void run_from_queue(void *context, void *first)
{
    struct worker *worker = context;
    for (struct task_node *task = first; task; task = queue_next(worker->queue, 0)) {
        run_task_node(task);
        for (uint32_t i = task->child_count; i-- > 0;)
            queue_push(worker->queue, &task->children[i]);
        if (task->child_count > 1 && worker->terminator->type->announce)
            worker->terminator->type->announce(worker->terminator);
    }
    worker->ran_dry_ns = now_ns();
}

static void work_by_stealing(struct phase *phase, unsigned index, struct task_node *first)
{
    struct worker *worker = &phase->workers[index];
    worker->terminator = phase->terminator;
    run_from_queue(worker, first);
    steal_until_terminated(phase->queues, phase->terminator, index, run_from_queue, worker,
                           &worker->stats);
}

static void work_by_donation(struct phase *phase, unsigned index, struct task_node *first)
{
    enum { TASKS_PER_POLL = 128 }; /* as the tuned engine polls on small objects */
    struct worker *worker = &phase->workers[index];
    struct task_stack *stack = &worker->stack;
    if (first)
        *stack->top++ = (struct task){.first = (uintptr_t)first};
    do {
        for (size_t done = 0; task_stack_size(stack) > 0; done++) {
            if (done % TASKS_PER_POLL == 0)
                donation_give(phase->donation, index, stack);
            struct task_node *task = (struct task_node *)(--stack->top)->first;
            run_task_node(task);
            task_stack_make_room(stack);
            for (uint32_t i = task->child_count; i-- > 0;)
                *stack->top++ = (struct task){.first = (uintptr_t)&task->children[i]};
        }
        worker->ran_dry_ns = now_ns();
    } while (donation_await(phase->donation, index, stack, &worker->stats));
}

static void work(void *context, unsigned index)
{
    struct phase *phase = context;
    struct worker *worker = &phase->workers[index];
    struct task_node *first = index == 0 && phase->task_count > 0 ? phase->tasks : NULL;
    uint64_t cpu_start = thread_cpu_ns();
    worker->stats = (struct work_stats){0};
    worker->start_ns = now_ns();
    (phase->terminator ? work_by_stealing : work_by_donation)(phase, index, first);
    worker->exit_ns = now_ns();
    worker->cpu_ns = thread_cpu_ns() - cpu_start;
}

static void add_sample(const struct phase *phase, json_t *sample)
{
    struct worker all = {.start_ns = UINT64_MAX};
    for (const struct worker *one = phase->workers; one < phase->workers + phase->pool->size;
         one++) {
        all.start_ns = min_size(all.start_ns, one->start_ns);
        all.ran_dry_ns = max_size(all.ran_dry_ns, one->ran_dry_ns);
        all.exit_ns = max_size(all.exit_ns, one->exit_ns);
        all.cpu_ns += one->cpu_ns;
        all.stats.termination_attempts += one->stats.termination_attempts;
        all.stats.steal_attempts += one->stats.steal_attempts;
        all.stats.steals += one->stats.steals;
        all.stats.remote_steals += one->stats.remote_steals;
    }
    set_count(sample, "latency_ns", all.exit_ns - all.ran_dry_ns);
    set_count(sample, "phase_ns", all.exit_ns - all.start_ns);
    set_count(sample, "phase_cpu_ns", all.cpu_ns);
    set_count(sample, "termination_attempts", all.stats.termination_attempts);
    set_count(sample, "steal_attempts", all.stats.steal_attempts);
    set_count(sample, "steals", all.stats.steals);
    set_count(sample, "remote_steals", all.stats.remote_steals);
}

static bool run_rounds(struct phase *phase, struct trial *trial, struct evac_error *error)
{
    for (unsigned round = 0; round <= trial->samples; round++) {
        if (phase->terminator)
            phase->terminator->type->reset(phase->terminator);
        else
            donation_reset(phase->donation);
        counters_start(trial->counters);
        pool_run(phase->pool, work, phase);
        counters_stop(trial->counters);

        for (size_t i = 0; i < phase->task_count; i++)
            if (phase->tasks[i].runs != round + 1)
                return FAIL(error, "verification failed: task %zu was lost or run twice", i);
        if (round > 0)
            add_sample(phase, trial_add_sample(trial));
    }
    return true;
}

static bool equip(struct phase *phase, const json_t *params)
{
    const struct terminator_type *type = terminator_named(get_text(params, "terminator"));
    struct pool *pool = phase->pool;
    phase->workers = allocate_aligned(pool->size, sizeof *phase->workers);
    if (!type) {
        for (unsigned i = 0; i < pool->size; i++)
            if (!task_stack_init(&phase->workers[i].stack))
                return false;
        return (phase->donation = donation_create(pool)) != NULL;
    }
    if (!(phase->queues = queue_set_create(pool, G1_DEQUE_CELLS)))
        return false;
    phase->queues->forgets_victims = same_text(get_text(params, "victim"), "random");
    for (unsigned i = 0; i < pool->size; i++)
        phase->workers[i].queue = phase->queues->queues[i];
    return (phase->terminator = type->create(phase->queues)) != NULL;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct phase phase = {.pool = trial->pool, .task_count = get_count(trial->params, "tasks")};
    phase.tasks =
        build_task_graph(pattern_named(get_text(trial->params, "pattern")), phase.task_count);
    bool done = equip(&phase, trial->params) ? run_rounds(&phase, trial, error)
                                             : FAIL(error, "out of memory for the workers' queues");

    if (phase.terminator)
        phase.terminator->type->destroy(phase.terminator);
    queue_set_destroy(phase.queues);
    donation_destroy(phase.donation);
    for (unsigned i = 0; i < phase.pool->size; i++)
        task_stack_release(&phase.workers[i].stack);
    free(phase.workers);
    free(phase.tasks);
    return done;
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    (void)machine;
    if (!pattern_named(get_text(params, "pattern"))->children_of)
        json_object_del(params, "tasks");
    if (!terminator_named(or_empty(get_text(params, "terminator"))))
        json_object_del(params, "victim");
    return get_text(params, "terminator") ||
           FAIL(error, "--terminator: with no engine to choose one, 'auto' means nothing");
}

static uint64_t memory_bytes(const json_t *params)
{
    return get_count(params, "tasks") * sizeof(struct task_node) +
           get_count(params, "workers") * deque_bytes(G1_DEQUE_CELLS);
}

static const struct figure figures[] = {
    {
        .name = "termination-latency",
        .title = "Termination latency",
        .caption =
            "From the end of the last task to the last worker's exit. A sleeping worker must "
            "be woken; a spinning one only has to notice.",
        .kind = CHART_LINES,
        .across = "workers",
        .series = "terminator",
        .metric = "latency_ns",
        .x = {"workers", SCALE_DOUBLING},
        .y = {"latency (µs)", SCALE_LOG, 1e3},
    },
    {
        .name = "termination-cpu",
        .title = "CPU time burnt",
        .caption =
            "All workers' CPU time in one phase. The tasks are the same for every terminator, "
            "so the differences are spinning, stealing and waking.",
        .kind = CHART_LINES,
        .across = "workers",
        .series = "terminator",
        .metric = "phase_cpu_ns",
        .x = {"workers", SCALE_DOUBLING},
        .y = {"CPU time (ms)", SCALE_LINEAR, 1e6},
    },
    {0},
};

const struct benchmark termination_benchmark = {
    .name = "termination",
    .summary = "sharing synthetic tasks, and agreeing that none is left",
    .defaults =
        (const struct setting[]){
            {"pattern", "all"},
            {"tasks", "100000"},
            {"workers", "sweep"},
            {"placement", "compact"},
            {"terminator", "all"},
            {"victim", "auto"},
            {"samples", "25"},
            {"forks", "7"},
            {0},
        },
    .quick = (const struct setting[]){{"workers", "grid"}, {"samples", "11"}, {"forks", "5"}, {0}},
    .full = (const struct setting[]){{"workers", "grid,boundaries"}, {"placement", "sweep"}, {0}},
    .metrics =
        (const struct bench_metric[]){
            {"latency_ns", UNIT_NS, "latency", "from the last task's end to the last exit", NULL},
            {"phase_ns", UNIT_NS, "phase", "from the first worker's start to the last exit", NULL},
            {"phase_cpu_ns", UNIT_NS, "CPU", "all workers' CPU time, from start to exit", NULL},
            {"termination_attempts", UNIT_COUNT, "attempts", NULL, NULL},
            {"steals", UNIT_COUNT, "steals", NULL, NULL},
            {"steal_attempts", UNIT_COUNT, NULL, NULL, NULL},
            {"remote_steals", UNIT_COUNT, NULL, NULL, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
};

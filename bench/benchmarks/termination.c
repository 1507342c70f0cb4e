/* The end of a parallel phase: how soon idle workers agree on it, and the CPU time that takes. */
#include "benchmarks/benchmarks.h"

#include "platform/clock.h"
#include "render/figures/figure.h"
#include "scenes/task_graph.h"
#include "trial/engine_parameters.h"
#include "trial/trial.h"
#include "work/donation.h"
#include "work/terminator.h"

_Static_assert((int)MAX_CHILDREN <= (int)TASK_STACK_ROOM,
               "a task's children fit a stack with room");

DEFINE_METRIC(latency_ns, "from the last task's end to the last exit");
DEFINE_METRIC(phase_ns, "from the first worker's start to the last exit");
DEFINE_METRIC(phase_cpu_ns, "all workers' CPU time, from start to exit");

struct worker {
    CACHE_ALIGNED struct task_queue *queue;
    struct terminator *terminator;
    struct task_stack stack;
    struct work_stats stats;
    uint64_t start_ns;
    uint64_t last_task_end_ns;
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
    worker->last_task_end_ns = now_ns();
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
        worker->last_task_end_ns = now_ns();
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

static void add_sample(const struct phase *phase, struct sample *sample)
{
    struct worker all = {.start_ns = UINT64_MAX};
    for (const struct worker *one = phase->workers; one < phase->workers + phase->pool->size;
         one++) {
        all.start_ns = min_size(all.start_ns, one->start_ns);
        all.last_task_end_ns = max_size(all.last_task_end_ns, one->last_task_end_ns);
        all.exit_ns = max_size(all.exit_ns, one->exit_ns);
        all.cpu_ns += one->cpu_ns;
        all.stats.termination_attempts += one->stats.termination_attempts;
        all.stats.steal_attempts += one->stats.steal_attempts;
        all.stats.steals += one->stats.steals;
        all.stats.remote_steals += one->stats.remote_steals;
    }
    sample_set_count(sample, &latency_ns_metric, all.exit_ns - all.last_task_end_ns);
    sample_set_count(sample, &phase_ns_metric, all.exit_ns - all.start_ns);
    sample_set_count(sample, &phase_cpu_ns_metric, all.cpu_ns);
    sample_set_count(sample, PAUSE_METRIC(TERMINATION_ATTEMPTS), all.stats.termination_attempts);
    sample_set_count(sample, PAUSE_METRIC(STEAL_ATTEMPTS), all.stats.steal_attempts);
    sample_set_count(sample, PAUSE_METRIC(STEALS), all.stats.steals);
    sample_set_count(sample, PAUSE_METRIC(REMOTE_STEALS), all.stats.remote_steals);
}

static bool run_rounds(struct phase *phase, struct trial *trial, struct evac_error *error)
{
    for (unsigned round = 0; round <= trial->samples; round++) {
        if (phase->terminator)
            phase->terminator->type->reset(phase->terminator);
        else
            donation_reset(phase->donation);
        trial_begin_interval(trial, round > 0);
        pool_run(phase->pool, work, phase);
        trial_end_interval(trial);

        for (size_t i = 0; i < phase->task_count; i++)
            if (phase->tasks[i].runs != round + 1)
                return FAIL(error, "verification failed: task %zu was lost or run twice", i);
        if (round > 0)
            add_sample(phase, trial_add_sample(trial));
    }
    return true;
}

/* Gives the workers deques and a terminator, or else stacks and work donation. */
static bool create_queues(struct phase *phase, const struct params *params)
{
    const struct terminator_type *type = terminator_of(params);
    struct pool *pool = phase->pool;
    phase->workers = allocate_aligned(pool->size, sizeof *phase->workers);
    if (!type) {
        for (unsigned i = 0; i < pool->size; i++)
            if (!task_stack_init(&phase->workers[i].stack, pool, i))
                return false;
        return (phase->donation = donation_create(pool)) != NULL;
    }
    if (!(phase->queues = queue_set_create(pool, G1_DEQUE_CELLS)))
        return false;
    phase->queues->forgets_victims = same_text(param_text(params, &victim_parameter), "random");
    for (unsigned i = 0; i < pool->size; i++)
        phase->workers[i].queue = phase->queues->queues[i];
    return (phase->terminator = type->create(phase->queues)) != NULL;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    struct phase phase = {.pool = trial->pool,
                          .task_count = param_count(trial->params, &tasks_parameter)};
    phase.tasks = build_task_graph(pattern_of(trial->params), phase.task_count);
    bool done = create_queues(&phase, trial->params)
                    ? run_rounds(&phase, trial, error)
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

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    (void)machine;
    if (!pattern_of(params)->children_of)
        DROP_PARAMS(params, &tasks_parameter);
    if (!terminator_of(params))
        DROP_PARAMS(params, &victim_parameter);
    return has_param(params, &terminator_parameter) ||
           FAIL(error, "--terminator: with no engine to choose one, 'auto' means nothing");
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    (void)topology;
    return param_count(params, &tasks_parameter) * sizeof(struct task_node) +
           param_count(params, &workers_parameter) * deque_bytes(G1_DEQUE_CELLS);
}

static const struct figure figures[] = {
    {
        .name = "termination-latency",
        .title = "Termination latency",
        .caption =
            "From the end of the last task to the last worker's exit. A sleeping worker must "
            "be woken; a spinning one only has to notice.",
        .kind = CHART_LINES,
        .across = &workers_parameter,
        .series = &terminator_parameter,
        .metric = &latency_ns_metric,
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
        .across = &workers_parameter,
        .series = &terminator_parameter,
        .metric = &phase_cpu_ns_metric,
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
            {&pattern_parameter, "all"},
            {&tasks_parameter, "100000"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "compact"},
            {&terminator_parameter, "all"},
            {&victim_parameter, "auto"},
            {&samples_parameter, "25"},
            {&forks_parameter, "7"},
            {0},
        },
    .quick =
        SETTINGS({&workers_parameter, "grid"}, {&samples_parameter, "11"}, {&forks_parameter, "5"}),
    .full = SETTINGS({&workers_parameter, "grid,boundaries"}, {&placement_parameter, "sweep"}),
    .why_not_counted = "it measures how workers wait for each other",
    .columns =
        (const struct column[]){
            {&latency_ns_metric, "latency"},
            {&phase_ns_metric, "phase"},
            {&phase_cpu_ns_metric, "CPU"},
            {PAUSE_METRIC(TERMINATION_ATTEMPTS), "attempts"},
            {PAUSE_METRIC(STEALS), "steals"},
            {PAUSE_METRIC(STEAL_ATTEMPTS), NULL},
            {PAUSE_METRIC(REMOTE_STEALS), NULL},
            {0},
        },
    .topic = "Termination latency",
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
};

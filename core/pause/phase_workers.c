/* Running a phase on as many workers as its work asks for. */
#include "pause/phase_workers.h"

unsigned workers_for(const struct collector *collector, size_t items)
{
    size_t shares = items / collector->items_per_worker;
    return shares < 2 ? NO_WORKERS : (unsigned)min_size(shares, collector->pool->size);
}

void record_workers(struct collector *collector, enum metric_id workers, unsigned count)
{
    uint64_t *most = &collector->record.values[workers];
    *most = max_size(*most, max_size(count, 1));
}

void run_on(struct collector *collector, enum metric_id workers, pool_task *task, unsigned count)
{
    record_workers(collector, workers, count);
    if (count == NO_WORKERS)
        task(collector, 0);
    else
        pool_run_on(collector->pool, count, task, collector);
}

void run_sized(struct collector *collector, enum metric_id workers, pool_task *task, size_t items)
{
    run_on(collector, workers, task, workers_for(collector, items));
}

struct state_job {
    struct claim claim;
    struct collector *collector;
    pool_task *task;
};

static void claim_states(void *context, unsigned worker)
{
    (void)worker;
    struct state_job *job = context;
    for (size_t state; claim_next(&job->claim, job->collector->pool->size, &state);)
        job->task(job->collector, (unsigned)state);
}

void run_for_each_state(struct collector *collector, enum metric_id workers, pool_task *task,
                        size_t items)
{
    struct pool *pool = collector->pool;
    unsigned count = workers_for(collector, items);
    record_workers(collector, workers, count);
    if (count == NO_WORKERS)
        for (unsigned state = 0; state < pool->size; state++)
            task(collector, state);
    else if (count == pool->size)
        pool_run(pool, task, collector);
    else
        pool_run_on(pool, count, claim_states,
                    &(struct state_job){.collector = collector, .task = task});
}

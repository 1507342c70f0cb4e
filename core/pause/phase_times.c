/* Recording each thread's phase times, and summarising them over the workers. */
#include "pause/phase_times.h"

#include "platform/clock.h"
#include "platform/memory.h"

#include <stdlib.h>

bool phase_times_init(struct phase_times *times, unsigned workers)
{
    *times = (struct phase_times){.workers = workers};
    times->threads = memory_allocate_aligned((workers + 1) * sizeof *times->threads);
    return times->threads != NULL;
}

void phase_times_release(struct phase_times *times)
{
    for (unsigned i = 0; times->threads && i <= times->workers; i++)
        free(times->threads[i].spans);
    free(times->threads);
}

bool phase_times_clear(struct phase_times *times, size_t increments)
{
    enum { SPANS_PER_INCREMENT = 12 };
    size_t capacity = METRIC_COUNT + increments * SPANS_PER_INCREMENT;
    for (unsigned i = 0; i <= times->workers; i++) {
        struct thread_times *thread = &times->threads[i];
        if (capacity > times->span_capacity) {
            free(thread->spans);
            if (!(thread->spans = calloc(capacity, sizeof *thread->spans))) {
                times->span_capacity = 0;
                return false;
            }
        }
        thread->span_count = 0;
        for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
            thread->values[metric] = NOT_MEASURED;
    }
    times->span_capacity = max_size(times->span_capacity, capacity);
    return true;
}

uint64_t times_add_span(struct thread_times *thread, enum metric_id phase, uint64_t start_ns,
                        uint64_t duration_ns)
{
    times_add(thread, phase, duration_ns);
    if (duration_ns > 0)
        thread->spans[thread->span_count++] = (struct span){phase, start_ns, duration_ns};
    return start_ns + duration_ns;
}

uint64_t times_end_phase(struct thread_times *thread, enum metric_id phase, uint64_t start_ns)
{
    return times_add_span(thread, phase, start_ns, now_ns() - start_ns);
}

struct worker_summary phase_times_summary(const struct phase_times *times, enum metric_id metric)
{
    struct worker_summary summary = {.min = UINT64_MAX};
    for (unsigned i = 0; i <= times->workers; i++) {
        uint64_t value = times->threads[i].values[metric];
        if (value == NOT_MEASURED)
            continue;
        summary.workers++;
        summary.min = min_size(summary.min, value);
        summary.max = max_size(summary.max, value);
        summary.sum += value;
    }
    return summary;
}

void phase_times_to_record(const struct phase_times *times, struct pause_record *record)
{
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        struct worker_summary summary = phase_times_summary(times, metric);
        if (summary.workers > 0)
            record->values[metric] = metric_infos[metric].kind == KIND_PARALLEL
                                         ? summary.sum / summary.workers
                                         : summary.sum;
    }
}

#include "pause/phase_times.h"

#include "platform/clock.h"
#include "platform/memory.h"

#include <stdlib.h>

bool phase_times_init(struct phase_times *times, unsigned workers)
{
    *times = (struct phase_times){.workers = workers};
    times->lanes = memory_allocate_aligned((workers + 1) * sizeof *times->lanes);
    return times->lanes != NULL;
}

void phase_times_release(struct phase_times *times)
{
    for (unsigned i = 0; times->lanes && i <= times->workers; i++)
        free(times->lanes[i].spans);
    free(times->lanes);
}

bool phase_times_clear(struct phase_times *times, size_t increments)
{
    enum { SPANS_PER_INCREMENT = 12 };
    size_t capacity = METRIC_COUNT + increments * SPANS_PER_INCREMENT;
    for (unsigned i = 0; i <= times->workers; i++) {
        struct lane *lane = &times->lanes[i];
        if (capacity > times->span_capacity) {
            free(lane->spans);
            if (!(lane->spans = calloc(capacity, sizeof *lane->spans))) {
                times->span_capacity = 0;
                return false;
            }
        }
        lane->span_count = 0;
        for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
            lane->values[metric] = NOT_MEASURED;
    }
    times->span_capacity = max_size(times->span_capacity, capacity);
    return true;
}

uint64_t lane_add_span(struct lane *lane, enum metric_id phase, uint64_t start_ns,
                       uint64_t duration_ns)
{
    lane_add(lane, phase, duration_ns);
    if (duration_ns > 0)
        lane->spans[lane->span_count++] = (struct span){phase, start_ns, duration_ns};
    return start_ns + duration_ns;
}

uint64_t lane_end_phase(struct lane *lane, enum metric_id phase, uint64_t start_ns)
{
    return lane_add_span(lane, phase, start_ns, now_ns() - start_ns);
}

struct worker_summary phase_times_summary(const struct phase_times *times, enum metric_id metric)
{
    struct worker_summary summary = {.min = UINT64_MAX};
    for (unsigned i = 0; i <= times->workers; i++) {
        uint64_t value = times->lanes[i].values[metric];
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

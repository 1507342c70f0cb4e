/* Clearing and merging the copy-forward statistics. */
#include "engine/copy_forward/statistics.h"

#include <string.h>

enum merging { SUMMED, ORED, NOT_MERGED };

#define STATISTIC_MERGING(id, key, merging, help) merging,
static const enum merging mergings[STATISTIC_COUNT] = {COPY_FORWARD_STATISTICS(STATISTIC_MERGING)};

void statistics_clear(struct statistics *statistics)
{
    enum { KEPT = STAT_END_TIME_NS + 1 };
    memset(statistics->values + KEPT, 0, (STATISTIC_COUNT - KEPT) * sizeof *statistics->values);
}

#define FORM_TOTAL(values, name)     \
    ((values)[STAT_##name##_TOTAL] = \
         (values)[STAT_##name##_EDEN] + (values)[STAT_##name##_NON_EDEN])

static void form_totals(uint64_t *values)
{
    FORM_TOTAL(values, COPY_OBJECTS);
    FORM_TOTAL(values, COPY_BYTES);
    FORM_TOTAL(values, COPY_DISCARD_BYTES);
    FORM_TOTAL(values, SCAN_OBJECTS);
    FORM_TOTAL(values, SCAN_BYTES);
    values[STAT_COPY_FORWARD_STALL_TIME_NS] = values[STAT_SYNC_STALL_TIME_NS] +
                                              values[STAT_WORK_STALL_TIME_NS] +
                                              values[STAT_COMPLETE_STALL_TIME_NS];
    values[STAT_TOTAL_STALL_TIME_NS] =
        values[STAT_COPY_FORWARD_STALL_TIME_NS] + values[STAT_ABORT_STALL_TIME_NS] +
        values[STAT_MARK_STALL_TIME_NS] + values[STAT_IRRS_STALL_TIME_NS];
}

void statistics_merge(struct statistics *pause, pthread_mutex_t *lock, struct statistics *worker)
{
    form_totals(worker->values);
    pthread_mutex_lock(lock);
    for (enum statistic i = 0; i < STATISTIC_COUNT; i++) {
        if (mergings[i] == SUMMED)
            pause->values[i] += worker->values[i];
        else if (mergings[i] == ORED)
            pause->values[i] |= worker->values[i];
    }
    pthread_mutex_unlock(lock);
}

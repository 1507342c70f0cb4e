/* The pause record: the metrics of one pause, either ours or one read from a JVM's log. */
#pragma once

#include "record/metrics.h"

/* The value of a metric whose phase was skipped or is missing from the log. 0 is a measurement. */
#define NOT_MEASURED UINT64_MAX

enum pause_kind {
    PAUSE_YOUNG,
    PAUSE_CONCURRENT_START,
    PAUSE_MIXED,
    /* The rest are not evacuations, and record little besides their duration. */
    PAUSE_REMARK,
    PAUSE_CLEANUP,
    PAUSE_FULL,
    PAUSE_KIND_COUNT,
};

static inline bool is_evacuation(enum pause_kind kind)
{
    return kind <= PAUSE_MIXED;
}

struct pause_record {
    enum pause_kind kind;
    bool marking;           /* a marking cycle was in progress */
    bool evacuation_failed; /* a region was kept, for lack of room or for a pin */
    uint64_t values[METRIC_COUNT];
};

static inline void record_clear(struct pause_record *record)
{
    *record = (struct pause_record){0};
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        record->values[metric] = NOT_MEASURED;
}

static inline bool record_has(const struct pause_record *record, enum metric_id metric)
{
    return record->values[metric] != NOT_MEASURED;
}

/* Adds to a total that may still be NOT_MEASURED. */
static inline void add_measured(uint64_t *total, uint64_t value)
{
    *total = *total == NOT_MEASURED ? value : *total + value;
}

static inline uint64_t record_or_zero(const struct pause_record *record, enum metric_id metric)
{
    return record_has(record, metric) ? record->values[metric] : 0;
}

/* True if evacuation failed for another cause than pinning. JDK 25 learns from all other pauses. */
static inline bool record_allocation_failed(const struct pause_record *record)
{
    bool only_pinned = record_or_zero(record, METRIC_PINNED_REGIONS) > 0 &&
                       record_or_zero(record, METRIC_PINNED_OBJECTS) ==
                           record_or_zero(record, METRIC_FAILED_OBJECTS);
    return record->evacuation_failed && !only_pinned;
}

/* The byte ledger: every byte taken from the destination regions holds a copy or is waste. */
static inline bool record_ledger_balances(const struct pause_record *record)
{
    const uint64_t *value = record->values;
    return value[METRIC_USED_BYTES] == value[METRIC_COPIED_BYTES] + value[METRIC_LAB_WASTE_BYTES] +
                                           value[METRIC_LAB_UNUSED_BYTES] +
                                           value[METRIC_LAB_UNDO_WASTE_BYTES] +
                                           value[METRIC_REGION_END_WASTE_BYTES];
}

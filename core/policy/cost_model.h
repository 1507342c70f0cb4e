/* A cost model learns from pause records how long copying takes, and predicts the next pause's. */
#pragma once

#include "pause/record.h"

struct cost_model {
    const char *name;
    const char *summary;
    size_t state_bytes; /* all zeros is a model that has seen nothing */
    /* The metric that it needs and the record lacks, or METRIC_COUNT. */
    enum metric (*missing_input)(const struct pause_record *record);
    /* Reads the pause's work, never its times. `sigma` is the safety margin, in deviations. */
    double (*predict_ns)(const void *state, const struct pause_record *record, double sigma);
    void (*learn)(void *state, const struct pause_record *record);
};

extern const struct cost_model used_model, copied_model;

/* NULL past the last one, or for an unknown name. */
const struct cost_model *cost_model_at(size_t index);
const struct cost_model *cost_model_named(const char *name);

/* What the models predict: the mean worker's object copy time, over all increments. */
static inline uint64_t record_copy_ns(const struct pause_record *record)
{
    return record_or_zero(record, METRIC_OBJECT_COPY_NS) +
           record_or_zero(record, METRIC_OPTIONAL_OBJECT_COPY_NS);
}

/* A pause that failed, copied nothing or took no measurable time says nothing about cost. */
static inline bool record_shows_cost(const struct pause_record *record)
{
    return !record->evacuation_failed && record_or_zero(record, METRIC_COPIED_BYTES) > 0 &&
           record_has(record, METRIC_OBJECT_COPY_NS) && record_copy_ns(record) > 0;
}

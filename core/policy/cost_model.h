/* A cost model learns from past pauses how long copying takes, and predicts it for the next. */
#pragma once

#include "platform/basics.h"
#include "record/record.h"

/* What a pause copies: measured after it, or forecast before it. */
struct copy_work {
    double bytes;
    double objects;
    double slots;
    bool is_addition; /* extra work in a pause, so the cost per pause is not charged again */
    bool is_mixed;
};

struct cost_model {
    const char *name;
    const char *summary;
    size_t state_bytes;       /* a zeroed state is an untrained model */
    enum metric_id inputs[3]; /* metrics needed besides copied_bytes; unused entries are 0 */
    bool counts_objects; /* if so it has no seed, and each new eden region revises the young size */
    bool sets_marking_apart; /* the policy trains a second state, for pauses during marking */

    /* `sigma` is the safety margin, in standard deviations. */
    double (*predict_ns)(const void *state, struct copy_work work, double sigma);
    void (*learn)(void *state, struct copy_work work, const struct pause_record *record);
    /* False for a pause from which it learns nothing. NULL if it learns from all. */
    bool (*takes_sample)(const struct pause_record *record);
};

extern const struct cost_model used_model, used_guarded_model, copied_model, copied_split_model,
    rate_model, work_model;

/* NULL past the last one, or for an unknown name. */
const struct cost_model *cost_model_at(size_t index);
const struct cost_model *cost_model_named(const char *name);

/* A metric that the model needs and the record lacks, or METRIC_COUNT if there is none. */
enum metric_id cost_model_missing_input(const struct cost_model *model,
                                        const struct pause_record *record);

/* What the models predict: the mean worker's object copy time, over all increments. */
static inline uint64_t record_copy_ns(const struct pause_record *record)
{
    return record_or_zero(record, METRIC_OBJECT_COPY_NS) +
           record_or_zero(record, METRIC_OPTIONAL_OBJECT_COPY_NS);
}

static inline struct copy_work record_copy_work(const struct pause_record *record)
{
    return (struct copy_work){
        .bytes = (double)record_or_zero(record, METRIC_COPIED_BYTES),
        .objects = (double)record_or_zero(record, METRIC_COPIED_OBJECTS),
        .slots = (double)record_or_zero(record, METRIC_SCANNED_SLOTS),
        .is_mixed = record->kind == PAUSE_MIXED,
    };
}

/* Returns total + share * part. */
static inline struct copy_work work_plus(struct copy_work total, double share,
                                         struct copy_work part)
{
    return (struct copy_work){total.bytes + share * part.bytes,
                              total.objects + share * part.objects,
                              total.slots + share * part.slots, total.is_addition, total.is_mixed};
}

/* A pause that ran out of room, copied nothing or took no measurable time shows no cost. */
static inline bool record_shows_cost(const struct pause_record *record)
{
    return !record_allocation_failed(record) && record_or_zero(record, METRIC_COPIED_BYTES) > 0 &&
           record_has(record, METRIC_OBJECT_COPY_NS) && record_copy_ns(record) > 0;
}

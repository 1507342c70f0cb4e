#include "model/sample.h"

#include <math.h>

const char *const pause_kind_names[PAUSE_KIND_COUNT] = {
    [PAUSE_YOUNG] = "young",     [PAUSE_CONCURRENT_START] = "concurrent-start",
    [PAUSE_MIXED] = "mixed",     [PAUSE_REMARK] = "remark",
    [PAUSE_CLEANUP] = "cleanup", [PAUSE_FULL] = "full",
};

static struct measurement *find(const struct measurements *measurements,
                                const struct metric *metric)
{
    FOR_EACH (measurement, *measurements)
        if (measurement->metric == metric)
            return measurement;
    return NULL;
}

double measured_value(const struct measurements *measurements, const struct metric *metric)
{
    const struct measurement *found = find(measurements, metric);
    return found ? found->value : NAN;
}

void set_measurement(struct measurements *measurements, const struct metric *metric, double value)
{
    struct measurement *found = find(measurements, metric);
    if (found)
        found->value = value;
    else
        APPEND(*measurements, {metric, value});
}

double sample_value(const struct sample *sample, const struct metric *metric)
{
    const struct measurements *stored = &sample->measurements;
    double value;
    if (metric->quotient[0])
        value = measured_value(stored, metric->quotient[0]) /
                measured_value(stored, metric->quotient[1]);
    else
        value = metric->derive ? metric->derive(sample) : measured_value(stored, metric);
    return isfinite(value) ? value : NAN;
}

void sample_set(struct sample *sample, const struct metric *metric, double value)
{
    set_measurement(&sample->measurements, metric, value);
}

void sample_set_count(struct sample *sample, const struct metric *metric, uint64_t count)
{
    sample_set(sample, metric, count_or_nan(count));
}

const struct numbers *sample_per_worker(const struct sample *sample, const struct metric *metric)
{
    FOR_EACH (row, sample->per_worker)
        if (row->metric == metric)
            return &row->values;
    return NULL;
}

void sample_release(struct sample *sample)
{
    FOR_EACH (row, sample->per_worker)
        free(row->values.items);
    FOR_EACH (thread, sample->timeline)
        free(thread->items);
    FOR_EACH (probe, sample->node_matrix)
        free(probe->measurements.items);
    free(sample->measurements.items);
    free(sample->per_worker.items);
    free(sample->timeline.items);
    free(sample->copied_bytes_by_node.items);
    free(sample->copied_bytes_to_node.items);
    free(sample->node_matrix.items);
}

static const bool is_in_every_sample[METRIC_COUNT] = {
    [METRIC_PAUSE_NS] = true,
    [METRIC_OBJECT_COPY_NS] = true,
    [METRIC_TERMINATION_NS] = true,
    [METRIC_MERGE_PSS_NS] = true,
    [METRIC_COPIED_BYTES] = true,
    [METRIC_COPIED_OBJECTS] = true,
    [METRIC_USED_BYTES] = true,
    [METRIC_LAB_WASTE_BYTES] = true,
    [METRIC_LAB_UNUSED_BYTES] = true,
    [METRIC_LAB_UNDO_WASTE_BYTES] = true,
    [METRIC_REGION_END_WASTE_BYTES] = true,
    [METRIC_EAGER_RECLAIMED_BYTES] = true,
    [METRIC_EDEN_REGIONS] = true,
};

static void add_record(struct sample *sample, const struct pause_record *record, bool all_metrics)
{
    sample->is_pause = true;
    sample->kind = record->kind;
    sample->marking = record->marking;
    sample->evacuation_failed = record->evacuation_failed;
    for (enum metric_id id = 0; id < METRIC_COUNT; id++)
        if (all_metrics || record_has(record, id) || is_in_every_sample[id])
            APPEND(sample->measurements, {&pause_metrics[id], count_or_nan(record->values[id])});
}

void sample_add_record(struct sample *sample, const struct pause_record *record)
{
    add_record(sample, record, true);
}

void sample_add_logged_record(struct sample *sample, const struct pause_record *record)
{
    add_record(sample, record, false);
}

struct pause_record sample_record(const struct sample *sample)
{
    struct pause_record record;
    record_clear(&record);
    record.kind = sample->kind;
    record.marking = sample->marking;
    record.evacuation_failed = sample->evacuation_failed;
    FOR_EACH (measurement, sample->measurements) {
        enum metric_id id = pause_metric_id(measurement->metric);
        if (id != METRIC_COUNT && measurement->value >= 0 && measurement->value < 0x1p63)
            record.values[id] = (uint64_t)measurement->value;
    }
    return record;
}

double sample_copy_ns(const struct sample *sample)
{
    return sample_value(sample, PAUSE_METRIC(OBJECT_COPY_NS)) +
           fmax(sample_value(sample, PAUSE_METRIC(OPTIONAL_OBJECT_COPY_NS)), 0);
}

static double waste_fraction(const struct sample *sample)
{
    return 1 - sample_value(sample, PAUSE_METRIC(COPIED_BYTES)) /
                   sample_value(sample, PAUSE_METRIC(USED_BYTES));
}

DEFINE_METRIC(waste_fraction, "used bytes that hold no copy", .derive = waste_fraction);
DEFINE_METRIC(ns_per_object, "pause_ns over copied_objects",
              .quotient = {PAUSE_METRIC(PAUSE_NS), PAUSE_METRIC(COPIED_OBJECTS)});
DEFINE_METRIC(gb_per_second, "10^9 bytes copied per second",
              .quotient = {PAUSE_METRIC(COPIED_BYTES), PAUSE_METRIC(PAUSE_NS)});

#include "model/samples.h"

#include <stdlib.h>
#include <string.h>

static const char *const kind_names[PAUSE_KIND_COUNT] = {
    [PAUSE_YOUNG] = "young",     [PAUSE_CONCURRENT_START] = "concurrent-start",
    [PAUSE_MIXED] = "mixed",     [PAUSE_REMARK] = "remark",
    [PAUSE_CLEANUP] = "cleanup", [PAUSE_FULL] = "full",
};

const char *pause_kind_name(enum pause_kind kind)
{
    return kind_names[kind];
}

static bool is_in_every_sample(enum metric_id metric)
{
    static const enum metric_id metrics[] = {
        METRIC_PAUSE_NS,
        METRIC_OBJECT_COPY_NS,
        METRIC_TERMINATION_NS,
        METRIC_MERGE_PSS_NS,
        METRIC_COPIED_BYTES,
        METRIC_COPIED_OBJECTS,
        METRIC_USED_BYTES,
        METRIC_LAB_WASTE_BYTES,
        METRIC_LAB_UNUSED_BYTES,
        METRIC_LAB_UNDO_WASTE_BYTES,
        METRIC_REGION_END_WASTE_BYTES,
        METRIC_EAGER_RECLAIMED_BYTES,
        METRIC_EDEN_REGIONS,
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (metrics[i] == metric)
            return true;
    return false;
}

static void write_record(const struct pause_record *record, bool all_keys, json_t *sample)
{
    set_text(sample, "kind", kind_names[record->kind]);
    json_object_set(sample, "marking", json_boolean(record->marking));
    json_object_set(sample, "evacuation_failed", json_boolean(record->evacuation_failed));
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (all_keys || record_has(record, metric) || is_in_every_sample(metric))
            set_count(sample, metric_infos[metric].key, record->values[metric]);
}

void record_to_sample(const struct pause_record *record, json_t *sample)
{
    write_record(record, true, sample);
}

void logged_record_to_sample(const struct pause_record *record, json_t *sample)
{
    write_record(record, false, sample);
}

void sample_to_record(const json_t *sample, struct pause_record *record)
{
    record_clear(record);
    for (enum pause_kind kind = 0; kind < PAUSE_KIND_COUNT; kind++)
        if (same_text(get_text(sample, "kind"), kind_names[kind]))
            record->kind = kind;
    record->marking = get_flag(sample, "marking");
    record->evacuation_failed = get_flag(sample, "evacuation_failed");
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        double value = get_number(sample, metric_infos[metric].key);
        if (value >= 0 && value < 0x1p63)
            record->values[metric] = (uint64_t)value;
    }
}

static bool is_about_copying(enum metric_id metric)
{
    return metric == METRIC_OBJECT_COPY_NS || metric == METRIC_TERMINATION_NS ||
           metric == METRIC_COPIED_BYTES || metric == METRIC_LAB_WASTE_BYTES ||
           metric == METRIC_LAB_UNDO_WASTE_BYTES;
}

static void add_per_worker(const struct collector *collector, enum detail detail, json_t *table)
{
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        enum metric_kind kind = metric_infos[metric].kind;
        if ((kind != KIND_PARALLEL && kind != KIND_ITEM) ||
            !record_has(&collector->record, metric) ||
            (detail == DETAIL_COPY && !is_about_copying(metric)))
            continue;
        json_t *values = array_member(table, metric_infos[metric].key);
        for (unsigned worker = 0; worker < collector->times.workers; worker++)
            json_array_append_new(values,
                                  json_count(collector->times.threads[worker].values[metric]));
    }
}

static void add_timeline(const struct phase_times *times, json_t *timeline)
{
    for (unsigned index = 0; index <= times->workers; index++) {
        const struct thread_times *thread = &times->threads[index];
        json_t *spans = json_array();
        for (const struct span *span = thread->spans; span < thread->spans + thread->span_count;
             span++)
            json_array_append_new(spans, json_pack("[sII]", metric_infos[span->phase].key,
                                                   (json_int_t)(span->start_ns - times->start_ns),
                                                   (json_int_t)span->duration_ns));
        if (index == times->workers)
            json_object_set_new(timeline, "coordinator", spans);
        else
            json_array_append_new(array_member(timeline, "workers"), spans);
    }
}

static void add_node_matrix(const struct collector *collector, json_t *matrix)
{
    const struct heap *heap = collector->heap;
    for (unsigned partition = 0; partition < heap->partition_count; partition++) {
        char source[16] = "interleaved";
        if (heap->partitions[partition].node != NO_NODE)
            snprintf(source, sizeof source, "%d", heap->partitions[partition].node);
        json_t *row = object_member(matrix, source);
        for (unsigned worker = 0; worker < collector->pool->size; worker++) {
            char node[16];
            snprintf(node, sizeof node, "%d", collector->pool->workers[worker].place->node);
            set_count(row, node,
                      get_count(row, node) +
                          merged_copied_bytes(&collector->merge, worker, partition));
        }
    }
}

static void add_engine_counters(const struct collector *collector, json_t *sample)
{
    const struct engine_type *engine = collector->engine->type;
    char *key = format_text("%s", engine->name);
    for (char *at = key; (at = strchr(at, '-'));)
        *at = '_';
    for (size_t i = 0; i < MAX_ENGINE_COUNTERS && engine->counters[i].name; i++)
        set_count(object_member(sample, key), engine->counters[i].name,
                  collector->engine_counters[i]);
    free(key);
}

void pause_to_sample(const struct collector *collector, enum detail detail, json_t *sample)
{
    record_to_sample(&collector->record, sample);
    add_engine_counters(collector, sample);
    set_count(sample, "engine_memory_bytes",
              collector->engine->type->memory_bytes(collector->engine));
    add_node_matrix(collector, object_member(sample, "copied_bytes_by_node"));
    add_per_worker(collector, detail, object_member(sample, "per_worker"));
    if (detail == DETAIL_FULL)
        add_timeline(&collector->times, object_member(sample, "timeline"));
}

double sample_copy_ns(const json_t *sample)
{
    return get_number(sample, "object_copy_ns") +
           fmax(get_number(sample, "optional_object_copy_ns"), 0);
}

double sample_waste_fraction(const json_t *sample)
{
    return 1 - get_number(sample, "copied_bytes") / get_number(sample, "used_bytes");
}
